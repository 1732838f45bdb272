#pragma once

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// Marks every point but those that lie far beneath nearly all around them.
[[nodiscard]] Marks all_but_pits(const LowPoints& points);

/// Unmarks the small patches of `ground` that lie beneath the ground on all sides. These are
/// clusters of low noise, and noise on slopes, which cannot be told until the trees are gone.
void drop_sunken_patches(const LowPoints& points, Marks& ground);

}  // namespace talus::bare_earth
