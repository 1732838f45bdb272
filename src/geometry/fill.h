#pragma once

#include <glm/vec2.hpp>

#include "talus/core/grid.h"

namespace talus {

/// Fills the NaNs of `heights` smoothly, by averaging on a pyramid, and returns each sample's
/// weight: 1 where valid and in small voids, easing to 0 where no valid sample is near. A height of
/// weight 0 is 0. Blend with `height * weight + outside * (1 - weight)`.
///
/// The result at a sample depends only on valid samples within `distance` columns and rows. The
/// pyramid is anchored at sample (0, 0) of the whole raster, of which this grid starts at `first`,
/// so overlapping grids agree wherever both hold that neighbourhood.
[[nodiscard]] Grid<float> fill_voids(Grid<float>& heights, glm::ivec2 first, int distance);

/// Part of a filled grid.
struct Filled {
  /// Height times weight.
  Grid<float> weighted;
  Grid<float> weight;
};

/// As fill_voids, but works only on the rectangle of `size` that starts at `corner` of `heights`.
[[nodiscard]] Filled fill_part(const Grid<float>& heights, glm::ivec2 first, int distance,
                               glm::ivec2 corner, glm::ivec2 size);

}  // namespace talus
