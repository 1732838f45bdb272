#pragma once

#include <glm/vec2.hpp>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// Unmarks the small, smooth patches of `marks` that have a step down all round, and a wall along
/// much of it. These are roofs on a hillside, which an opening lowers no more than it does the
/// hill. `gradients` are the hillside's.
void drop_walled_patches(const LowPoints& points, const Grid<glm::vec2>& gradients, Marks& marks);

}  // namespace talus::bare_earth
