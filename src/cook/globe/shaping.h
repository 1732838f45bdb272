#pragma once

#include <vector>

#include "sources/stack/loaded_ground.h"

namespace talus::globe {

/// A point of ground that no source's pixel stands for: between the sources, or beyond them.
struct ShapingPoint {
  glm::dvec2 position{0};
  HeightSample ground;
  /// How far apart its neighbours are, in degrees.
  double spacing = 0;
  /// Whether it lies in a join, or close to the outline of the data.
  bool is_by_rim = false;
};

/// Points that give a cell's ground its shape where it has no pixels, or is drawn to meet another
/// source. There are `across` to a side, and more towards each rim. `finest_pixel` is as in
/// Coverage.
[[nodiscard]] std::vector<ShapingPoint> shaping_points(const LoadedGround& ground, const Box2& cell,
                                                       int across, double finest_pixel);

}  // namespace talus::globe
