#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <string>
#include <vector>

#include "talus/core/attribute.h"

namespace talus {

/// Triangles that share their vertices: three indices for each, counter-clockwise from above.
struct DrapedSurface {
  std::vector<glm::dvec3> positions;
  std::vector<uint32_t> indices;
};

/// A vector feature on the ground, in the terrain's coordinates. Holes and the terrain's edge may
/// have cut it into several parts.
struct DrapedFeature {
  std::string layer;
  int64_t id = 0;
  /// The feature's attributes, without the null ones.
  std::vector<Attribute> attributes;
  std::vector<glm::dvec3> points;
  std::vector<std::vector<glm::dvec3>> lines;
  /// Its areas.
  DrapedSurface surface;
  /// The metres across its lines' ribbons.
  double width = 0;
  /// A bridge or tunnel: its lines run straight between their ends, off the ground.
  bool spans = false;
};

}  // namespace talus
