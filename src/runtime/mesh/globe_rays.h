#pragma once

#include <optional>

#include "runtime/mesh/mesh_surface.h"

namespace talus {

/// The least t at which a stretch in ECEF, with a unit direction, meets a globe's ground: the same
/// surface that height queries answer for, which follows the ellipsoid between vertices.
[[nodiscard]] std::optional<double> first_hit_on_globe(const MeshSurface& ground,
                                                       const Placement& placement,
                                                       const Stretch& stretch);

}  // namespace talus
