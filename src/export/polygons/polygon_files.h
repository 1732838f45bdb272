#pragma once

#include <memory>

#include "export/scene/placement.h"
#include "export/tile_files.h"
#include "store/tile_store.h"

namespace talus {

/// An archive's polygons as CesiumJS loads them, whichever layout it holds: "tileset.json" and
/// "Z/X/Y.vctr". Null if it has none. Only the local frame needs `to_globe`.
[[nodiscard]] std::unique_ptr<const TileFiles> polygon_files(std::shared_ptr<const TileStore> store,
                                                             LocalToGlobe to_globe = {});

}  // namespace talus
