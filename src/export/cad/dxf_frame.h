#pragma once

#include <span>
#include <string>
#include <vector>

#include "talus/formats/terrain_table.h"

namespace talus {

/// All of a DXF file but its entities: the least that AutoCAD 2007 and later open.
class DxfFrame {
 public:
  /// There is a layer for each material, or "ground" if there are none.
  explicit DxfFrame(std::span<const Material> materials);

  [[nodiscard]] const std::string& layer(size_t material) const { return layers_[material].name; }
  /// The groups of the entity with this number, from its handle to its subclass AcDbEntity.
  [[nodiscard]] std::string entity_start(int64_t number) const;

  [[nodiscard]] std::string before_entities(const Box3& extent, int64_t entities) const;
  [[nodiscard]] static std::string after_entities();

 private:
  [[nodiscard]] int64_t first_entity_handle() const;
  [[nodiscard]] std::string layer_table() const;

  std::vector<Material> layers_;
};

}  // namespace talus
