#include "world/solids/facet.h"

#include <algorithm>
#include <numeric>

#include "core/plan_cross.h"

namespace talus {

Facet facet_in_plan(std::span<const glm::dvec3> corners) {
  // Floats could not hold map coordinates.
  const glm::dvec2 origin = glm::floor(glm::dvec2(corners[0]) / 1024.0) * 1024.0;
  Facet facet;
  facet.reserve(corners.size());
  for (const glm::dvec3& corner : corners) facet.push_back({corner, glm::dvec2(corner) - origin});
  return facet;
}

glm::dvec3 area_vector(const Facet& facet) {
  glm::dvec3 sum(0);
  for (size_t i = 2; i < facet.size(); ++i)
    sum += glm::cross(facet[i - 1].at - facet[0].at, facet[i].at - facet[0].at);
  return sum / 2.0;
}

Box3 bounds_of(const Facet& facet) {
  Box3 box;
  for (const FacetCorner& corner : facet) box.add(corner.at);
  return box;
}

Facet part_inside(Facet facet, const HalfSpace& space) {
  constexpr double on_plane = 1e-7;
  const auto is_outside = [&](const FacetCorner& c) { return space.excess(c.at) > on_plane; };
  if (std::ranges::none_of(facet, is_outside)) return facet;
  Facet part;
  for (size_t i = 0; i < facet.size(); ++i) {
    const FacetCorner& a = facet[i];
    const FacetCorner& b = facet[(i + 1) % facet.size()];
    const double from = space.excess(a.at);
    const double to = space.excess(b.at);
    if (from <= on_plane) part.push_back(a);
    if (std::min(from, to) >= -on_plane || std::max(from, to) <= on_plane) continue;
    const double share = from / (from - to);
    part.push_back({a.at + (b.at - a.at) * share, glm::mix(a.uv, b.uv, share)});
  }
  return part.size() < 3 ? Facet() : part;
}

Facet part_inside(Facet facet, const Box2& box) {
  for (const glm::dvec3 axis : {glm::dvec3(1, 0, 0), glm::dvec3(0, 1, 0)}) {
    facet = part_inside(std::move(facet), HalfSpace{{box.low, 0}, -axis});
    facet = part_inside(std::move(facet), HalfSpace{{box.high, 0}, axis});
  }
  return facet;
}

// Andrew's monotone chain.
std::vector<size_t> convex_hull(std::span<const glm::dvec2> points) {
  std::vector<size_t> order(points.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::stable_sort(order, {},
                           [&](size_t i) { return std::pair(points[i].x, points[i].y); });
  std::vector<size_t> hull;
  for (int half = 0; half < 2 && !order.empty(); ++half) {
    const size_t first = hull.size();
    for (const size_t next : order) {
      while (hull.size() >= first + 2) {
        const glm::dvec2 from = points[hull[hull.size() - 2]];
        if (plan_cross(points[hull.back()] - from, points[next] - from) > 1e-6) break;
        hull.pop_back();
      }
      hull.push_back(next);
    }
    hull.pop_back();
    std::ranges::reverse(order);
  }
  return hull;
}

}  // namespace talus
