#pragma once

#include <memory>

#include "export/tile_files.h"
#include "store/tile_store.h"

namespace talus {

/// layer.json and "Z/X/Y.terrain". Throws Error unless the terrain is a globe of mesh tiles.
[[nodiscard]] std::unique_ptr<const TileFiles> terrain_files(
    std::shared_ptr<const TileStore> store);

}  // namespace talus
