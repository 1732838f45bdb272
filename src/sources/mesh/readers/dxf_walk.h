#pragma once

#include <string_view>

#include "core/text.h"
#include "sources/mesh/readers/dxf_names.h"
#include "sources/mesh/readers/dxf_records.h"

namespace talus {

/// Goes through a drawing's sections. It gives `names` the layers, and `blocks` each block with its
/// base point, by its name in lower case. `read_entity` gets the entity's block, or null for one of
/// the drawing itself.
template <class Blocks, class ReadHeader, class ReadEntity>
void walk_dxf(DxfRecords& records, DxfNames& names, Blocks& blocks, ReadHeader read_header,
              ReadEntity read_entity) {
  std::string_view section;
  typename Blocks::mapped_type* block = nullptr;
  while (records.next()) {
    const std::string_view type = records.type();
    if (type == "SECTION") {
      section = records.text(2);
      if (section == "HEADER") read_header();
    } else if (type == "ENDSEC") {
      section = {};
    } else if (section == "TABLES" && type == "LAYER") {
      names.read_layer(records);
    } else if (section == "BLOCKS" && type == "BLOCK") {
      block = &blocks[lower_case(records.text(2))];
      block->base = records.point(10);
    } else if (type == "ENDBLK") {
      block = nullptr;
    } else if (section == "ENTITIES" || block != nullptr) {
      read_entity(block);
    }
  }
}

}  // namespace talus
