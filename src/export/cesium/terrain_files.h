#pragma once

#include <memory>

#include "export/tile_files.h"
#include "store/tile_store.h"

namespace talus {

enum class TerrainLevels : bool {
  /// A level has tiles only where its parent is not close enough to the source.
  sparse,
  /// Each level covers the terrain's extent, with tiles that are cut from coarser ones.
  full,
};

/// layer.json and "Z/X/Y.terrain". Throws Error unless the terrain is a globe of mesh tiles.
[[nodiscard]] std::unique_ptr<const TileFiles> terrain_files(
    std::shared_ptr<const TileStore> store, TerrainLevels levels = TerrainLevels::sparse);

/// Sets "added_error_m", which cutting may add to a globe's error, and "error_bound_m" with it if
/// the terrain records its bound.
void report_full_levels(std::shared_ptr<const TileStore> store, Summary& summary);

}  // namespace talus
