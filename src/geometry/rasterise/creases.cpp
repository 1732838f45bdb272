#include "geometry/rasterise/creases.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <tuple>

#include "geometry/mesh/buckets.h"

namespace talus {
namespace {

/// In samples. Nearer than this to a wall's top, its foot is not kept.
constexpr double wall_clearance = 0.5;

using Corners = std::array<glm::dvec3, 3>;

bool comes_before(const glm::dvec3& a, const glm::dvec3& b) {
  return std::tie(a.x, a.y, a.z) < std::tie(b.x, b.y, b.z);
}

glm::dvec3 normal_of(const Corners& face) {
  return glm::cross(face[1] - face[0], face[2] - face[0]);
}

bool is_wall(const Corners& face) {
  const glm::dvec3 normal = normal_of(face);
  return glm::length(glm::dvec2(normal)) >= steepest_ground * std::abs(normal.z);
}

void add_edge(glm::dvec3 from, glm::dvec3 to, const Box2& box, std::vector<glm::dvec3>& points) {
  if (box.contains(from)) points.push_back(from);
  // Both faces of an edge must come to the very same points.
  if (comes_before(to, from)) std::swap(from, to);
  for (int axis = 0; axis < 2; ++axis) {
    const double low = std::max(std::min(from[axis], to[axis]), box.low[axis] - 1);
    const double high = std::min(std::max(from[axis], to[axis]), box.high[axis] + 1);
    for (int64_t line = std::llround(std::floor(low)) + 1; static_cast<double>(line) < high;
         ++line) {
      const double share = (static_cast<double>(line) - from[axis]) / (to[axis] - from[axis]);
      const glm::dvec3 crossing = from + (to - from) * share;
      if (box.contains(crossing)) points.push_back(crossing);
    }
  }
}

/// The point of the face that is nearest in plan.
glm::dvec3 nearest_on(const Corners& face, glm::dvec2 place) {
  const glm::dvec3 normal = normal_of(face);
  bool inside = true;
  glm::dvec3 nearest = face[0];
  for (size_t i = 0; i < 3; ++i) {
    const glm::dvec3 edge = face[(i + 1) % 3] - face[i];
    const glm::dvec2 along = edge;
    const glm::dvec2 offset = place - glm::dvec2(face[i]);
    inside = inside && (along.x * offset.y - along.y * offset.x) * normal.z >= 0;
    const glm::dvec3 foot =
        face[i] + edge * std::clamp(glm::dot(offset, along) / glm::dot(along, along), 0.0, 1.0);
    if (glm::distance(glm::dvec2(foot), place) < glm::distance(glm::dvec2(nearest), place))
      nearest = foot;
  }
  if (!inside) return nearest;
  return {place, glm::dot(normal, face[0] - glm::dvec3(place, 0)) / normal.z};
}

/// Whether the face lies over the point, or close beside it at the top of a wall.
bool hides(const Corners& face, const glm::dvec3& point) {
  constexpr double rounding = 1e-4;
  const glm::dvec3 offset = nearest_on(face, point) - point;
  const double apart = glm::length(glm::dvec2(offset));
  return apart < wall_clearance && offset.z > steepest_ground * (apart + rounding);
}

}  // namespace

std::vector<glm::dvec3> crease_points(std::span<const glm::dvec3> positions,
                                      std::span<const glm::uvec3> triangles, const Box2& box) {
  std::vector<Corners> faces;
  std::vector<glm::dvec3> points;
  for (const glm::uvec3 triangle : triangles) {
    const Corners face{positions[triangle.x], positions[triangle.y], positions[triangle.z]};
    if (is_wall(face)) continue;
    faces.push_back(face);
    for (size_t i = 0; i < 3; ++i) add_edge(face[i], face[(i + 1) % 3], box, points);
  }
  std::ranges::sort(points, comes_before);
  points.erase(std::unique(points.begin(), points.end()), points.end());

  constexpr double bin_size = 4;
  const auto bin_of = [&box](glm::dvec2 place) {
    return glm::ivec2((glm::clamp(place, box.low, box.high) - box.low) / bin_size);
  };
  const glm::ivec2 bins = bin_of(box.high) + 1;
  const Buckets<size_t> near(
      points.size(), static_cast<size_t>(bins.x) * bins.y,
      [&](size_t i) { return bin_of(points[i]).y * bins.x + bin_of(points[i]).x; },
      [](size_t i) { return i; });
  std::vector<bool> hidden(points.size());
  for (const Corners& face : faces) {
    Box2 reach;
    for (const glm::dvec3& corner : face) reach.add(glm::dvec2(corner));
    reach = reach.grown(wall_clearance);
    const glm::ivec2 first = bin_of(reach.low);
    const glm::ivec2 last = bin_of(reach.high);
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) {
        for (const size_t i : near[y * bins.x + x]) {
          if (reach.contains(points[i]) && hides(face, points[i])) hidden[i] = true;
        }
      }
    }
  }

  std::vector<glm::dvec3> visible;
  for (size_t i = 0; i < points.size(); ++i) {
    if (!hidden[i]) visible.push_back(points[i]);
  }
  return visible;
}

}  // namespace talus
