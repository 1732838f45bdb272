#pragma once

#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

struct ClippedTriangles {
  std::vector<glm::dvec3> positions;
  std::vector<glm::uvec3> triangles;
  /// For each triangle, the place of the one that it is a part of.
  std::vector<size_t> origins;
};

/// The parts of the triangles that lie over `box`, each with corners of its own. Two triangles that
/// share an edge are cut at the very same point of it.
[[nodiscard]] ClippedTriangles clip_to_box(std::span<const glm::dvec3> positions,
                                           std::span<const glm::uvec3> triangles, const Box2& box);

}  // namespace talus
