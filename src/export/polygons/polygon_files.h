#pragma once

#include <glm/mat4x4.hpp>
#include <memory>

#include "archive/tile_store.h"
#include "export/tile_files.h"

namespace talus {

/// An archive's polygons as CesiumJS loads them, whichever layout it holds: "tileset.json" and
/// "Z/X/Y.vctr". Null if it has none. A local terrain's polygons stand where `local_to_ecef` puts
/// the terrain's own coordinates; the globe ignores it.
[[nodiscard]] std::unique_ptr<const TileFiles> polygon_files(std::shared_ptr<const TileStore> store,
                                                             const glm::dmat4& local_to_ecef);

}  // namespace talus
