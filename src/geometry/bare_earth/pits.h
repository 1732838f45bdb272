#pragma once

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// Marks every point but those that lie far beneath nearly all around them.
[[nodiscard]] Marks all_but_pits(const LowPoints& points);

}  // namespace talus::bare_earth
