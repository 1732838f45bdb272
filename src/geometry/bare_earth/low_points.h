#pragma once

#include <cmath>
#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <limits>

#include "geometry/bare_earth/bare_earth.h"
#include "geometry/bare_earth/square_range.h"
#include "talus/core/grid.h"

namespace talus::bare_earth {

/// The point that stands for a square metre. The filter works on these alone.
struct LowPoint {
  static constexpr int steps = 256;
  /// From this count on, `spread` is found from the lowest points alone.
  static constexpr int many = 38;

  float z = no_height;
  /// Its place in the square, in `steps`.
  uint8_t x = 0;
  uint8_t y = 0;
  /// How many points the square holds, up to this type's limit.
  uint8_t count = 0;
  /// The deviation of its heights in millimetres, were they a level surface with noise. At this
  /// type's limit where there are too few points to say.
  uint8_t spread = std::numeric_limits<uint8_t>::max();

  [[nodiscard]] bool present() const { return count > 0; }
  /// Metres from the square's corner.
  [[nodiscard]] glm::vec3 position() const { return {x / float{steps}, y / float{steps}, z}; }
};

using LowPoints = Grid<LowPoint>;
/// Zero or one for each square of a LowPoints.
using Marks = Grid<uint8_t>;

/// Reads the square of `side` metres at `corner`. Each square metre gives its lowest point that is
/// not noise beneath the rest. `side` is a multiple of 8. Empty if there are no points.
[[nodiscard]] LowPoints read_low_points(const BareEarth::Points& points, glm::ivec2 corner,
                                        int side);

[[nodiscard]] Marks all_points(const LowPoints& points);

/// The heights of the marked points.
[[nodiscard]] Grid<float> marked_heights(const LowPoints& points, const Marks& marks);

template <class Visit>
void for_each_point(const LowPoints& points, const Visit& visit) {
  range_of(points).for_each([&](glm::ivec2 square) {
    if (at(points, square).present()) visit(square);
  });
}

template <class Visit>
void for_each_marked(const Marks& marks, const Visit& visit) {
  range_of(marks).for_each([&](glm::ivec2 square) {
    if (at(marks, square) != 0) visit(square);
  });
}

/// False for a point with a NaN, and for one too far out for the grid's integers.
[[nodiscard]] inline bool is_usable(const glm::dvec3& point) {
  constexpr double limit = 1e9;
  return std::abs(point.x) < limit && std::abs(point.y) < limit && std::abs(point.z) < limit;
}

}  // namespace talus::bare_earth
