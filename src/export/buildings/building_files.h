#pragma once

#include <memory>

#include "export/scene/placement.h"
#include "export/tile_files.h"
#include "store/tile_store.h"

namespace talus {

/// An archive's buildings as 3D Tiles 1.1 on the globe: "tileset.json", "Z/X/Y.glb", and for the
/// deeper levels "Z/X/Y.json". Null if it shows none. Only the local frame needs `to_globe`.
/// `compress` is as in GlbOptions.
[[nodiscard]] std::unique_ptr<const TileFiles> building_files(
    std::shared_ptr<const TileStore> store, const LocalToGlobe& to_globe, bool compress = true);

}  // namespace talus
