#include "sources/mesh/face_split.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <map>

#include "geometry/polygon/triangulate.h"

namespace talus {
namespace {

/// Twice the area of a triangle of the face, as a vector.
glm::dvec3 fan_normal(std::span<const glm::dvec3> ring, size_t apex, size_t i) {
  return glm::cross(ring[(apex + i) % ring.size()] - ring[apex],
                    ring[(apex + i + 1) % ring.size()] - ring[apex]);
}

std::vector<glm::uvec3> fan_around(size_t apex, size_t count) {
  std::vector<glm::uvec3> triangles;
  for (size_t i = 1; i + 1 < count; ++i) {
    triangles.emplace_back(apex, (apex + i) % count, (apex + i + 1) % count);
  }
  return triangles;
}

bool fan_stays_inside(std::span<const glm::dvec3> ring, size_t apex, const glm::dvec3& normal) {
  for (size_t i = 1; i + 1 < ring.size(); ++i) {
    if (glm::dot(fan_normal(ring, apex, i), normal) < 0) return false;
  }
  return true;
}

/// Triangulates the face as seen along the axis that it faces most.
std::vector<glm::uvec3> split_in_plane(std::span<const glm::dvec3> corners,
                                       std::span<const uint32_t> hole_starts,
                                       const glm::dvec3& normal) {
  const glm::dvec3 size = glm::abs(normal);
  const int axis = size.z >= std::max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
  const auto flat = [&](size_t i) {
    const glm::dvec3 p = corners[i] - corners[0];
    return glm::dvec2(p[(axis + 1) % 3] * (normal[axis] < 0 ? -1 : 1), p[(axis + 2) % 3]);
  };
  Polygon polygon{.rings = {{}}};
  std::map<std::pair<double, double>, uint32_t> corner_at;
  for (uint32_t i = 0; i < corners.size(); ++i) {
    if (std::ranges::binary_search(hole_starts, i)) polygon.rings.emplace_back();
    polygon.rings.back().push_back(flat(i));
    corner_at.try_emplace({flat(i).x, flat(i).y}, i);
  }
  std::erase_if(polygon.rings, [](const Ring& ring) { return ring.size() < 3; });
  const Triangulation flat_parts = triangulate({&polygon, 1});

  // Where rings cross there is a new vertex, for which the nearest corner stands in.
  std::vector<uint32_t> own;
  for (const glm::dvec2& vertex : flat_parts.vertices) {
    const auto distance = [&](const auto& entry) {
      return glm::distance(flat(entry.second), vertex);
    };
    auto found = corner_at.find({vertex.x, vertex.y});
    if (found == corner_at.end()) found = std::ranges::min_element(corner_at, {}, distance);
    own.push_back(found->second);
  }
  std::vector<glm::uvec3> triangles;
  const std::vector<uint32_t>& indices = flat_parts.indices;
  for (size_t i = 0; i < indices.size(); i += 3) {
    triangles.emplace_back(own[indices[i]], own[indices[i + 1]], own[indices[i + 2]]);
  }
  return triangles;
}

}  // namespace

std::vector<glm::uvec3> split_face(std::span<const glm::dvec3> corners,
                                   std::span<const uint32_t> hole_starts) {
  const auto outer = corners.first(hole_starts.empty() ? corners.size() : hole_starts.front());
  if (outer.size() < 3) return {};
  glm::dvec3 normal(0);
  for (size_t i = 1; i + 1 < outer.size(); ++i) normal += fan_normal(outer, 0, i);

  // Triangles with a corner that has no position are dropped and counted later.
  const auto is_placed = [](const glm::dvec3& p) { return glm::dot(p, p) < 1e30; };
  if (!std::ranges::all_of(corners, is_placed)) return fan_around(0, outer.size());
  if (hole_starts.empty()) {
    if (fan_stays_inside(outer, 0, normal)) return fan_around(0, outer.size());
    if (outer.size() == 4) return fan_around(1, 4);
  }
  return split_in_plane(corners, hole_starts, normal);
}

}  // namespace talus
