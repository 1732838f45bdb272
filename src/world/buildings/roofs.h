#pragma once

#include "world/buildings/building.h"

namespace talus {

/// A plane of a roof, as its height over the eaves.
struct RoofPlane {
  glm::dvec2 point;
  double height = 0;
  glm::dvec2 slope{0};

  [[nodiscard]] double at(glm::dvec2 place) const {
    return height + slope.x * (place.x - point.x) + slope.y * (place.y - point.y);
  }
};

/// At each point, the roof is the lowest of its planes.
struct Roof {
  std::vector<RoofPlane> planes;
  /// From the eaves to the ridge.
  double height = 0;
};

/// It is fitted to the smallest rectangle round the footprint, or to its convex hull, and is at
/// most `most` metres high. Without `roof:height`, it takes a usual pitch.
[[nodiscard]] Roof roof_for(const BuildingBlock& block, double most);

}  // namespace talus
