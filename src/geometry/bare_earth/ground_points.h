#pragma once

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// Marks the points that are ground. It starts from those that no opening lowers and that are not
/// in `roofs`, and then wins back what continues them. `gradients` are the hillside's.
[[nodiscard]] Marks find_ground_points(const LowPoints& points, const Grid<glm::vec2>& gradients,
                                       const Marks& roofs);

}  // namespace talus::bare_earth
