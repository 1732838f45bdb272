#pragma once

#include <functional>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <string>

#include "store/tile_store.h"
#include "talus/core/summary.h"

namespace talus {

/// Turns a local terrain's positions into longitude, latitude and ellipsoidal height, in place.
/// Called from several threads.
using LocalToGlobe = std::function<void(std::span<glm::dvec3>)>;

/// For a terrain with no CRS: its point that the page puts at longitude 0, latitude 0, height 0.
[[nodiscard]] glm::dvec3 anchor_of(const TerrainTable& table);

/// From the coordinates of such a terrain to ECEF.
[[nodiscard]] glm::dmat4 anchored_at_equator(const TerrainTable& table);

/// From a terrain's coordinates to where the page draws them. Null for a globe, which is there
/// already. `geoid` is as in SourceOptions; what is made of the heights goes to `summary`.
[[nodiscard]] LocalToGlobe placement_of(const TileStore& store, const std::string& geoid,
                                        Summary& summary);

}  // namespace talus
