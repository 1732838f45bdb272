#pragma once

#include <array>
#include <glm/geometric.hpp>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

using Corners3 = std::array<glm::dvec3, 3>;

struct FacetCorner {
  glm::dvec3 at;
  glm::dvec2 uv{0};
};
/// A flat, convex polygon, counter-clockwise from its front. It may be empty.
using Facet = std::vector<FacetCorner>;

/// All that lies on the side of a plane that `normal` points away from.
struct HalfSpace {
  glm::dvec3 point;
  glm::dvec3 normal;

  /// Positive outside.
  [[nodiscard]] double excess(const glm::dvec3& at) const { return glm::dot(at - point, normal); }
  [[nodiscard]] HalfSpace flipped() const { return {point, -normal}; }
};

/// Its texture coordinates are its x and y, from a multiple of 1024 m.
[[nodiscard]] Facet facet_in_plan(std::span<const glm::dvec3> corners);
/// Points to its front, and is as long as its area.
[[nodiscard]] glm::dvec3 area_vector(const Facet& facet);
[[nodiscard]] Box3 bounds_of(const Facet& facet);

[[nodiscard]] Facet part_inside(Facet facet, const HalfSpace& space);
[[nodiscard]] Facet part_inside(Facet facet, const Box2& box);

/// The positions in `points` of the corners of their convex hull, counter-clockwise.
[[nodiscard]] std::vector<size_t> convex_hull(std::span<const glm::dvec2> points);

}  // namespace talus
