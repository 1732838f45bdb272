#include "world/solids/ribbon.h"

#include <algorithm>

#include "core/plan_cross.h"

namespace talus {
namespace {

glm::dvec2 mitre_between(glm::dvec2 before, glm::dvec2 after) {
  constexpr double longest = 1.6;
  const glm::dvec2 sum = before + after;
  const double length = glm::length(sum);
  const glm::dvec2 ahead = length > 1e-6 ? sum / length * std::min(2 / length, longest) : before;
  return {ahead.y, -ahead.x};
}

double plan_area_of(const FacetCorner& a, const FacetCorner& b, const FacetCorner& c) {
  return plan_cross(b.at - a.at, c.at - a.at);
}

}  // namespace

Ribbon ribbon_of(std::span<const glm::dvec3> line, double half,
                 const std::array<std::optional<RibbonJoint>, 2>& joints) {
  const auto heading = [&](size_t i) { return glm::normalize(glm::dvec2(line[i + 1] - line[i])); };
  const size_t last = line.size() - 1;
  Ribbon ribbon;
  ribbon.reserve(line.size());
  double along = 0;
  for (size_t i = 0; i <= last; ++i) {
    const glm::dvec2 before = i > 0 ? heading(i - 1) : joints[0] ? -joints[0]->onward : heading(0);
    const glm::dvec2 after = i < last ? heading(i) : joints[1] ? joints[1]->onward : before;
    if (i > 0) along += glm::length(glm::dvec2(line[i] - line[i - 1]));
    ribbon.push_back({line[i], mitre_between(before, after), half, along});
  }
  // The wider of two lines narrows to meet the other.
  if (joints[0]) ribbon.front().half = std::min(half, joints[0]->half);
  if (joints[1]) ribbon.back().half = std::min(half, joints[1]->half);
  return ribbon;
}

Section section_at(const Ribbon& ribbon, double along) {
  const auto next =
      std::ranges::upper_bound(ribbon.begin() + 1, ribbon.end() - 1, along, {}, &Section::along);
  const Section& a = next[-1];
  const double share = (along - a.along) / (next->along - a.along);
  return {a.centre + (next->centre - a.centre) * share, glm::mix(a.right, next->right, share),
          std::lerp(a.half, next->half, share), along};
}

Ribbon part_of(const Ribbon& ribbon, double from, double to) {
  constexpr double shortest = 1e-3;
  Ribbon part{section_at(ribbon, from)};
  for (const Section& section : ribbon) {
    if (section.along > from + shortest && section.along < to - shortest) part.push_back(section);
  }
  if (to > from + shortest) part.push_back(section_at(ribbon, to));
  return part;
}

std::vector<Facet> ribbon_triangles(const Ribbon& ribbon, double wider) {
  const auto edge = [&](const Section& section, double side) {
    return FacetCorner{section.at(side * (section.half + wider)), {(side + 1) / 2, section.along}};
  };
  std::vector<Facet> triangles;
  for (size_t i = 1; i < ribbon.size(); ++i) {
    const std::array quad{edge(ribbon[i - 1], -1), edge(ribbon[i - 1], 1), edge(ribbon[i], 1),
                          edge(ribbon[i], -1)};
    // Inside a tight bend, one diagonal or both fold a triangle over.
    const auto lesser_half = [&](size_t k) {
      return std::min(plan_area_of(quad[k], quad[k + 1], quad[k + 2]),
                      plan_area_of(quad[k], quad[k + 2], quad[(k + 3) % 4]));
    };
    const size_t first = lesser_half(0) > 0 || lesser_half(0) >= lesser_half(1) ? 0 : 1;
    for (size_t k = first + 1; k < first + 3; ++k) {
      if (plan_area_of(quad[first], quad[k], quad[(k + 1) % 4]) > 1e-4)
        triangles.push_back({quad[first], quad[k], quad[(k + 1) % 4]});
    }
  }
  return triangles;
}

}  // namespace talus
