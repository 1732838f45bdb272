#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// The farthest that any step looks for neighbours, in metres. The grids that the steps are given
/// have an empty border of this width.
constexpr int search_radius = 16;

/// The steps from a square to all others within `radius`, nearest first.
[[nodiscard]] std::span<const glm::ivec2> steps_within(int radius);

/// Fills `found` with the marked points nearest to the one in `square`, as offsets from it.
/// Returns the part that was filled.
[[nodiscard]] std::span<glm::vec3> nearest_marked(const LowPoints& points, const Marks& marks,
                                                  glm::ivec2 square, int radius,
                                                  std::span<glm::vec3> found);

/// The ground near a point, with that point as the origin.
struct LocalPlane {
  float height = 0;
  glm::vec2 gradient{0};
  /// The root mean square of the distances of the points that it was fitted to.
  float roughness = 0;

  [[nodiscard]] float at(glm::vec2 place) const {
    return height + gradient.x * place.x + gradient.y * place.y;
  }
  [[nodiscard]] float slope() const;
};

/// Weighted least squares. Points on one line give a plane that is level across it.
[[nodiscard]] LocalPlane fit_plane(std::span<const glm::vec3> offsets,
                                   std::span<const float> weights);

/// Calls `visit` with each square that holds a point.
template <class Visit>
void for_each_point(const LowPoints& points, const Visit& visit) {
  for (int y = 0; y < points.height(); ++y) {
    for (int x = 0; x < points.width(); ++x) {
      if (points(x, y).present()) visit(glm::ivec2(x, y));
    }
  }
}

}  // namespace talus::bare_earth
