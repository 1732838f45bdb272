#pragma once

#include <map>
#include <string>

#include "core/bytes.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// A tile in the form that is stored.
struct PackedTile {
  Layer layer = Layer::mesh;
  TileEntry entry;
  uint64_t checksum = 0;
  Bytes body;
};

/// A unit of work, done whole or not at all. It owns the tiles that it made, at any level.
struct CellRecord {
  TileKey key;
  /// A hash of everything that the cell's results depend on.
  uint64_t fingerprint = 0;
  /// True for a cell made from its children's summaries rather than from the sources.
  bool is_parent = false;
  /// Repairs and fills, kept so that a resumed run still reports them all.
  std::map<std::string, int64_t> counts;
};

}  // namespace talus
