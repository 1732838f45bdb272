#pragma once

#include <glm/vec2.hpp>

#include "talus/runtime/terrain.h"

namespace talus {

/// The length of one unit of x and of y near a point.
[[nodiscard]] glm::dvec2 metres_per_unit(const Terrain& terrain, glm::dvec2 point);

/// About how wide the finest triangles are near a point, in the units of points.
[[nodiscard]] double triangle_width(const Terrain& terrain, glm::dvec2 point);

/// A distance, in the units of points, that only rounding makes.
[[nodiscard]] double rounding_slack(const Terrain& terrain);

/// A box around all points that have ground. On the globe it spans longitudes from -540 to 540,
/// since queries wrap them.
[[nodiscard]] Box2 ground_bounds(const Terrain& terrain);

/// Throws an Error unless the point is finite.
void check_draped_point(glm::dvec2 point);

}  // namespace talus
