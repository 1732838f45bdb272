#pragma once

#include <map>
#include <string>

#include "store/packing.h"

namespace talus {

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
