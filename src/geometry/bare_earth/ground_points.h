#pragma once

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// Marks the points that are ground. Those in `roofs` are not taken for it by their own shape.
[[nodiscard]] Marks find_ground_points(const LowPoints& points, const Marks& roofs);

}  // namespace talus::bare_earth
