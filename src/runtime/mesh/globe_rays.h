#pragma once

#include <optional>

#include "runtime/mesh/mesh_surface.h"

namespace talus {

/// Where a stretch in ECEF, with a unit direction, first meets a globe's ground: the same
/// surface that height queries answer for, which follows the ellipsoid between vertices.
[[nodiscard]] std::optional<MeshHit> first_hit_on_globe(const MeshSurface& ground,
                                                        const Placement& placement,
                                                        const Stretch& stretch);

/// A HitFace's normal, already placed, as a direction in ECEF at a longitude, latitude and height.
[[nodiscard]] glm::dvec3 normal_on_globe(const glm::dvec3& gradient, const glm::dvec3& position);

}  // namespace talus
