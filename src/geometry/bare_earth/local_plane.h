#pragma once

#include <glm/geometric.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "geometry/bare_earth/nearby.h"

namespace talus::bare_earth {

/// The ground near a point, with that point as the origin.
struct LocalPlane {
  float height = 0;
  glm::vec2 gradient{0};
  /// The root mean square of the heights over it of the points that it was fitted to.
  float roughness = 0;
  /// Their mean distance from the origin, in plan.
  float distance = 0;

  [[nodiscard]] float height_at(glm::vec2 place) const {
    return height + glm::dot(gradient, place);
  }
  [[nodiscard]] float slope() const { return glm::length(gradient); }
};

/// The heights that count as the origin's own level: within `height`, and `slope` for each metre.
struct LevelBand {
  float height = 1e6F;
  float slope = 0;
};

/// Fits at least one neighbour by least squares. Near ones count most, and those outside `level`,
/// which are across a step, hardly at all. Points on a line give a plane that is level across it.
[[nodiscard]] LocalPlane fit_plane(const Neighbours& neighbours, LevelBand level = {});

/// A height in metres that grows where a plane is less certain.
struct Allowance {
  float base = 0;
  float for_distance = 0;
  float for_slope = 0;
  float for_roughness = 0;

  [[nodiscard]] float of(const LocalPlane& plane) const {
    return base + for_distance * plane.distance + for_slope * glm::min(plane.slope(), 1.0F) +
           for_roughness * plane.roughness;
  }
};

}  // namespace talus::bare_earth
