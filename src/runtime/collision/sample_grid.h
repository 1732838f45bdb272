#pragma once

#include "talus/runtime/collision.h"

namespace talus {

/// A heightfield's samples from `first` to `last`, both included.
[[nodiscard]] CollisionHeightfield collision_samples(const Terrain& terrain, glm::ivec2 first,
                                                     glm::ivec2 last);
/// The triangles of a grid, without those at its holes.
[[nodiscard]] CollisionMesh triangles_of_grid(const CollisionHeightfield& grid);
/// collision_mesh, for a heightfield.
[[nodiscard]] CollisionMesh heightfield_collision_mesh(const Terrain& terrain, const Box2& area);

/// Throws an Error that says what to do if `count` is above `most`.
void check_collision_size(const Terrain& terrain, double count, int64_t most, const char* what);

}  // namespace talus
