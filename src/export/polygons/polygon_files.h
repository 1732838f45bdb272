#pragma once

#include <functional>
#include <glm/vec3.hpp>
#include <memory>
#include <span>

#include "archive/tile_store.h"
#include "export/tile_files.h"

namespace talus {

/// Turns a local terrain's positions into longitude, latitude and height, in place. Called from
/// several threads.
using LocalToGlobe = std::function<void(std::span<glm::dvec3>)>;

/// An archive's polygons as CesiumJS loads them, whichever layout it holds: "tileset.json" and
/// "Z/X/Y.vctr". Null if it has none. Only the local frame needs `to_globe`.
[[nodiscard]] std::unique_ptr<const TileFiles> polygon_files(std::shared_ptr<const TileStore> store,
                                                             LocalToGlobe to_globe = {});

}  // namespace talus
