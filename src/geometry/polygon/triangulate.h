#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/feature.h"

namespace talus {

struct Triangulation {
  /// Each position once.
  std::vector<glm::dvec2> vertices;
  /// Three for each triangle, counter-clockwise. No triangle is degenerate.
  std::vector<uint32_t> indices;
};

/// Covers polygons with triangles between their own vertices, in O(n log n). Holes, islands and
/// rings that touch are fine. Rings that cross, or come within a billionth of the polygons' size of
/// doing so, are repaired first. Triangles may be long and thin.
[[nodiscard]] Triangulation triangulate(std::span<const Polygon> polygons);

}  // namespace talus
