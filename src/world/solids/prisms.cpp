#include "world/solids/prisms.h"

#include <algorithm>

namespace talus {
namespace {

/// Square metres. A smaller overlap is left, and a smaller remnant is dropped.
constexpr double least_facet_area = 1e-4;

using PrismSides = std::array<HalfSpace, 5>;

Box3 prism_bounds(const Prism& prism) {
  Box3 box;
  for (const glm::dvec3& corner : prism.base) box.add(corner);
  box.low.z += prism.from;
  box.high.z += prism.to;
  return box;
}

PrismSides sides_of(const Prism& prism) {
  const auto& [a, b, c] = prism.base;
  const auto wall = [](const glm::dvec3& from, const glm::dvec3& to) {
    return HalfSpace{from, {to.y - from.y, from.x - to.x, 0}};
  };
  const glm::dvec3 up = glm::cross(b - a, c - a);
  // The roof and the floor come first, so that what passes over a road stays in one piece.
  return {HalfSpace{a + glm::dvec3(0, 0, prism.to), up},
          HalfSpace{a + glm::dvec3(0, 0, prism.from), -up}, wall(a, b), wall(b, c), wall(c, a)};
}

bool overlaps(const Facet& facet, const PrismSides& sides) {
  for (const HalfSpace& side : sides) {
    const auto is_inside = [&](const FacetCorner& c) { return side.excess(c.at) < -1e-6; };
    if (std::ranges::none_of(facet, is_inside)) return false;
  }
  Facet common = facet;
  for (const HalfSpace& side : sides) common = part_inside(std::move(common), side);
  return glm::length(area_vector(common)) > least_facet_area;
}

}  // namespace

Prisms::Prisms(std::vector<Prism> prisms) : prisms_(std::move(prisms)) {
  std::vector<Box2> boxes;
  boxes.reserve(prisms_.size());
  for (const Prism& prism : prisms_) {
    const Box3 box = prism_bounds(prism);
    boxes.push_back({box.low, box.high});
  }
  index_ = BoxIndex(boxes);
}

bool Prisms::meets(const Facet& facet) const {
  const Box3 box = bounds_of(facet);
  return std::ranges::any_of(index_.touching({box.low, box.high}),
                             [&](uint32_t i) { return overlaps(facet, sides_of(prisms_[i])); });
}

std::vector<Facet> Prisms::outside(Facet facet, size_t count) const {
  const Box3 box = bounds_of(facet);
  std::vector<Facet> parts;
  parts.push_back(std::move(facet));
  for (const uint32_t position : index_.touching({box.low, box.high})) {
    if (position >= count) break;
    const PrismSides sides = sides_of(prisms_[position]);
    for (size_t i = parts.size(); i-- > 0;) {
      if (!overlaps(parts[i], sides)) continue;
      Facet rest = std::move(parts[i]);
      parts.erase(parts.begin() + static_cast<ptrdiff_t>(i));
      for (const HalfSpace& side : sides) {
        Facet beyond = part_inside(rest, side.flipped());
        if (glm::length(area_vector(beyond)) > least_facet_area) parts.push_back(std::move(beyond));
        rest = part_inside(std::move(rest), side);
      }
    }
  }
  return parts;
}

std::vector<Box3> Prisms::near(const Box2& box) const {
  std::vector<Box3> boxes;
  for (const uint32_t i : index_.touching(box)) boxes.push_back(prism_bounds(prisms_[i]));
  return boxes;
}

}  // namespace talus
