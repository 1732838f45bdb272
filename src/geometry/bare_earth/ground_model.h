#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "geometry/bare_earth/low_points.h"
#include "geometry/bare_earth/nearby.h"

namespace talus::bare_earth {

/// The ground of one tile, as a small plane for each square metre on it or beside it.
class GroundModel {
 public:
  /// A model with no ground.
  GroundModel() = default;
  /// Models `range` of `points`, whose square (0, 0) lies at `corner`.
  GroundModel(const LowPoints& points, const Marks& ground, glm::ivec2 corner,
              const SquareRange& range);

  [[nodiscard]] bool is_ground(const glm::dvec3& point) const;

 private:
  struct Facet {
    /// At the square's corner.
    float height = no_height;
    glm::vec2 gradient{0};
    /// How far above it a point may lie.
    float tolerance = 0;

    [[nodiscard]] bool holds(glm::vec3 point) const;
  };

  [[nodiscard]] static Facet facet_at(const LowPoints& points, glm::ivec2 square, bool is_on_ground,
                                      Neighbours neighbours);

  glm::ivec2 corner_{0};
  Grid<Facet> facets_;
};

}  // namespace talus::bare_earth
