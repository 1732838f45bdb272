#pragma once

#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "talus/runtime/terrain.h"

/// What the ground is made of at a point, for friction, footsteps and dust. These are queries like
/// those of Terrain: they see the placement and the edits, and may wait for the disk.
namespace talus {

/// The share of each of Terrain::materials, from 0 to 1 and summing to 1. A heightfield blends the
/// paint of a quad's four samples, and mesh tiles give all to the material there. Where there is
/// ground but no material, all are 0. Empty where there is no ground.
[[nodiscard]] std::vector<float> paint_weights(const Terrain& terrain, glm::dvec2 point);

/// The same for many points. `weights` holds `terrain.materials().size()` values for each point in
/// turn, and they are NaN where there is no ground. Throws an Error if its length is any other.
void paint_weights(const Terrain& terrain, std::span<const glm::dvec2> points,
                   std::span<float> weights);

}  // namespace talus
