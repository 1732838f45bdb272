#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// The ground of one tile, as a small plane for each square metre that has any.
class GroundModel {
 public:
  /// A model with no ground.
  GroundModel() = default;
  /// Models the squares of `points` from `low` up to `end`. Square (0, 0) lies at `corner`.
  GroundModel(const LowPoints& points, const Marks& ground, glm::ivec2 corner, glm::ivec2 low,
              glm::ivec2 end);

  [[nodiscard]] bool is_ground(const glm::dvec3& point) const;

 private:
  struct Facet {
    /// At the square's corner. Infinite where there is no ground.
    float height = LowPoint::none;
    glm::vec2 gradient{0};
    /// How far above it a point may lie.
    float tolerance = 0;

    [[nodiscard]] bool holds(glm::vec3 point) const;
  };

  [[nodiscard]] static Facet facet_at(const LowPoints& points, const Marks& ground,
                                      glm::ivec2 square);

  glm::ivec2 corner_{0};
  Grid<Facet> facets_;
};

}  // namespace talus::bare_earth
