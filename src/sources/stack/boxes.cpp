#include "sources/stack/boxes.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/globe.h"

namespace talus {
namespace {

/// The narrowest range of longitudes that holds all of `boxes`.
Box2 bounds_in_degrees(std::vector<Box2> boxes) {
  Box2 all;
  for (Box2& box : boxes) {
    box = shifted_east(box, -360 * std::floor((box.low.x + 180) / 360));
    all.add(box);
  }
  std::ranges::sort(boxes, {}, [](const Box2& box) { return box.low.x; });
  // The range starts after the widest gap between boxes.
  double covered_to = all.high.x - 360;
  double widest_gap = 0;
  Box2 bounds{{-180, std::max(all.low.y, -90.0)}, {180, std::min(all.high.y, 90.0)}};
  for (const Box2& box : boxes) {
    if (box.low.x - covered_to > widest_gap) {
      widest_gap = box.low.x - covered_to;
      bounds.low.x = box.low.x;
      bounds.high.x = &box == boxes.data() ? all.high.x : covered_to + 360;
    }
    covered_to = std::max(covered_to, box.high.x);
  }
  if (bounds.size().x > 355) bounds = {{-180, bounds.low.y}, {180, bounds.high.y}};
  return bounds;
}

}  // namespace

std::span<const double> turns_of_longitude(bool in_degrees) {
  static constexpr std::array turns{-360.0, 0.0, 360.0};
  return in_degrees ? std::span<const double>(turns) : std::span<const double>(turns).subspan(1, 1);
}

Box2 shared_part(const Box2& box, const Box2& other, bool in_degrees) {
  Box2 shared;
  for (const double turn : turns_of_longitude(in_degrees)) {
    if (const Box2 part = box.intersection(shifted_east(other, turn)); !part.empty())
      shared.add(part);
  }
  return shared;
}

Box2 bounds_of_all(std::vector<Box2> boxes, bool in_degrees) {
  if (in_degrees && !boxes.empty()) return bounds_in_degrees(std::move(boxes));
  Box2 all;
  for (const Box2& box : boxes) all.add(box);
  return all;
}

double metres_between(const Box2& a, const Box2& b, bool in_degrees) {
  glm::dvec2 apart(INFINITY);
  for (const double turn : turns_of_longitude(in_degrees)) {
    const Box2 moved = shifted_east(b, turn);
    apart = glm::min(apart, glm::max(glm::max(a.low - moved.high, moved.low - a.high), 0.0));
  }
  if (!in_degrees) return glm::length(apart);
  // The way between them is shortest nearest to a pole, and no farther from either than they are.
  const auto latitude = [](const Box2& box) { return std::max(-box.low.y, box.high.y); };
  const double polemost = std::min(std::min(latitude(a), latitude(b)) + apart.y, 90.0);
  const double across =
      2 * std::sin(glm::radians(std::min(apart.x, 180.0)) / 2) * std::cos(glm::radians(polemost));
  return globe::equatorial_radius * std::hypot(across, glm::radians(apart.y));
}

}  // namespace talus
