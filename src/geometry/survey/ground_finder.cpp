#include "geometry/survey/ground_finder.h"

#include <algorithm>
#include <cmath>

#include "geometry/survey/join_sketch.h"

namespace talus {
namespace {

std::vector<LatticeRect> triangle_rects(const SurveyMesh& mesh) {
  std::vector<LatticeRect> rects(mesh.triangle_count());
  for (uint32_t triangle = 0; triangle < rects.size(); ++triangle) {
    const auto [a, b, c] = mesh.corners_of(triangle);
    rects[triangle] = plan_bounds({mesh.places[a], 0}, {mesh.places[b], 0}, {mesh.places[c], 0});
  }
  return rects;
}

double squared_gap(const glm::dvec3& point, glm::ivec2 place) {
  const glm::dvec2 gap = glm::dvec2(point) - glm::dvec2(place);
  return glm::dot(gap, gap);
}

}  // namespace

GroundFinder::GroundFinder(const SurveyMesh& mesh) : mesh_(mesh), tree_(triangle_rects(mesh)) {}

GroundFinder::Reading GroundFinder::at(glm::ivec2 place) const {
  glm::dvec3 nearest(0);
  double squared = INFINITY;
  uint32_t found = 0;
  tree_.approach(place, [&](uint32_t triangle) {
    const glm::dvec3 point = nearest_on(triangle, place);
    if (squared_gap(point, place) < squared) {
      squared = squared_gap(point, place);
      nearest = point;
      found = triangle;
    }
    return squared;
  });
  const glm::dvec2 offset = glm::dvec2(place) - glm::dvec2(nearest);
  return {nearest.z + (squared > 0 ? rise_beyond(found, offset) : 0), std::sqrt(squared),
          std::max(
              {mesh_.length(3 * found), mesh_.length(3 * found + 1), mesh_.length(3 * found + 2)})};
}

glm::dvec3 GroundFinder::nearest_on(uint32_t triangle, glm::ivec2 place) const {
  glm::dvec3 nearest(INFINITY);
  double weighted = 0;
  double total = 0;
  for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
    const uint32_t a = mesh_.from(edge);
    const uint32_t b = mesh_.to(edge);
    const auto weight = static_cast<double>(twice_area(mesh_.places[a], mesh_.places[b], place));
    weighted += weight * mesh_.heights[mesh_.apex(edge)];
    total += weight;
    if (weight >= 0) continue;
    const glm::dvec2 along = mesh_.step(a, b);
    const double share =
        glm::dot(glm::dvec2(place - mesh_.places[a]), along) / glm::dot(along, along);
    const glm::dvec3 point =
        mesh_.position(a) + (mesh_.position(b) - mesh_.position(a)) * std::clamp(share, 0.0, 1.0);
    if (squared_gap(point, place) < squared_gap(nearest, place)) nearest = point;
  }
  return std::isinf(nearest.x) ? glm::dvec3(place, weighted / total) : nearest;
}

// The slope is that of a patch, since a single outer triangle may be a steep sliver.
double GroundFinder::rise_beyond(uint32_t triangle, glm::dvec2 offset) const {
  constexpr size_t patch_size = 24;
  std::vector<uint32_t> patch{triangle};
  glm::dvec3 normal(0);
  for (size_t i = 0; i < patch.size(); ++i) {
    const auto [a, b, c] = mesh_.corners_of(patch[i]);
    normal +=
        glm::cross(mesh_.position(b) - mesh_.position(a), mesh_.position(c) - mesh_.position(a));
    for (uint32_t edge = 3 * patch[i]; edge < 3 * patch[i] + 3; ++edge) {
      const uint32_t twin = mesh_.twins[edge];
      if (twin == no_index || patch.size() == patch_size) continue;
      if (std::ranges::find(patch, twin / 3) == patch.end()) patch.push_back(twin / 3);
    }
  }
  if (normal.z <= 0) return 0;
  const double trusted = std::min(1.0, std::sqrt(normal.z / 2) / glm::length(offset));
  return -trusted * glm::dot(glm::dvec2(normal), offset) / normal.z;
}

std::vector<SurveyMark> GroundFinder::crossings(const SurveyStroke& stroke) const {
  std::vector<uint32_t> triangles;
  tree_.along(stroke.from.place, stroke.to.place, 0, triangles);
  std::vector<SurveyMark> marks;
  for (const uint32_t triangle : triangles) {
    for (uint32_t edge = 3 * triangle; edge < 3 * triangle + 3; ++edge) {
      const uint32_t a = mesh_.from(edge);
      const uint32_t b = mesh_.to(edge);
      const SurveyStroke side{{mesh_.places[a], mesh_.heights[a]},
                              {mesh_.places[b], mesh_.heights[b]}};
      if (twice_area(stroke.from.place, stroke.to.place, side.from.place) == 0) {
        const LatticeRect extent = rect_between(stroke.from.place, stroke.to.place);
        if (extent.contains({side.from.place, 0})) marks.push_back(side.from);
      } else if (mesh_.is_first(edge)) {
        const std::optional<glm::ivec2> place = lattice_crossing(stroke, side);
        if (place) marks.push_back({*place, side.height_near(*place)});
      }
    }
  }
  const glm::ivec2 way = glm::sign(stroke.to.place - stroke.from.place);
  std::ranges::sort(marks, {}, [&](const SurveyMark& mark) {
    return std::pair(way.x * mark.place.x + way.y * mark.place.y, mark.height);
  });
  return marks;
}

}  // namespace talus
