#pragma once

#include <algorithm>
#include <cmath>
#include <glm/vec3.hpp>

#include "formats/height_tile.h"
#include "sources/raster/raster_file.h"

namespace talus {

/// The nearest whole number, for values below 2^51. Unlike std::rint, it vectorises everywhere.
[[nodiscard]] inline double nearest_whole(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

/// The vertical distances between a heightfield and its sources' pixel centres and vertices.
struct SourceError {
  double largest = 0;
  double squares = 0;
  double points = 0;

  void add(double distance) { add({std::abs(distance), distance * distance, 1}); }
  void add(const SourceError& other) {
    largest = std::max(largest, other.largest);
    squares += other.squares;
    points += other.points;
  }
};

/// Where shaping lowered and raised the ground most, with the metres that it did so as z.
struct GroundMoves {
  glm::dvec3 cut{0};
  glm::dvec3 fill{0};

  void add(const GroundMoves& other) {
    if (other.cut.z > cut.z) cut = other.cut;
    if (other.fill.z > fill.z) fill = other.fill;
  }
};

/// Heights over a window of the heightfield's samples, NaN where there is no ground.
struct SampledHeights {
  Window window;
  Grid<float> heights;

  explicit SampledHeights(const Window& over)
      : window(over), heights(over.width, over.height, NAN) {}
  SampledHeights(const Window& over, Grid<float> values)
      : window(over), heights(std::move(values)) {}

  [[nodiscard]] float& at(int x, int y) { return heights(x - window.x, y - window.y); }
  [[nodiscard]] const float& at(int x, int y) const { return heights(x - window.x, y - window.y); }

  /// Takes the other's heights where the two overlap.
  void paste(const SampledHeights& other) {
    const Window both = window.intersection(other.window);
    for (int y = both.y; y < both.y + both.height && !both.empty(); ++y) {
      std::copy_n(&other.at(both.x, y), both.width, &at(both.x, y));
    }
  }

  /// How far the surface, as it will be stored, lies above `point`, whose x and y are in samples.
  /// NaN where the window has no whole quad under it.
  [[nodiscard]] double gap_above(const glm::dvec3& point, double step) const {
    const double x = point.x - window.x;
    const double y = point.y - window.y;
    if (x < 0 || y < 0 || x > window.width - 1 || y > window.height - 1) return NAN;
    const int west = static_cast<int>(x);
    const int south = static_cast<int>(y);
    const int east = std::min(west + 1, window.width - 1);
    const int north = std::min(south + 1, window.height - 1);
    const double per_metre = 1 / step;
    const auto code = [&](int i, int j) { return nearest_whole(heights(i, j) * per_metre); };
    return step * height_in_quad(code(west, south), code(east, south), code(west, north),
                                 code(east, north), x - west, y - south) -
           point.z;
  }
};

}  // namespace talus
