#include "geometry/mesh/triangle_tree.h"

#include <algorithm>

namespace talus {

// By the region of the triangle's plane that the point lies over: see Ericson, "Real-Time Collision
// Detection" (2005), section 5.1.5.
double squared_distance(const glm::dvec3& point, const SpaceTriangle& triangle) {
  const glm::dvec3 u = triangle[1] - triangle[0];
  const glm::dvec3 v = triangle[2] - triangle[0];
  const glm::dvec3 offset = point - triangle[0];
  const auto to = [&](double along_u, double along_v) {
    const glm::dvec3 gap = offset - along_u * u - along_v * v;
    return glm::dot(gap, gap);
  };
  const glm::dvec2 first(glm::dot(u, offset), glm::dot(v, offset));
  if (first.x <= 0 && first.y <= 0) return to(0, 0);
  const double across = glm::dot(u, v);
  const glm::dvec2 second = first - glm::dvec2(glm::dot(u, u), across);
  if (second.x >= 0 && second.y <= second.x) return to(1, 0);
  const glm::dvec2 third = first - glm::dvec2(across, glm::dot(v, v));
  if (third.y >= 0 && third.x <= third.y) return to(0, 1);

  glm::dvec3 weights(second.x * third.y - third.x * second.y, third.x * first.y - first.x * third.y,
                     first.x * second.y - second.x * first.y);
  if (weights.z <= 0 && first.x >= 0 && second.x <= 0) {
    weights = {-second.x, first.x, 0};
  } else if (weights.y <= 0 && first.y >= 0 && third.y <= 0) {
    weights = {-third.y, 0, first.y};
  } else if (weights.x <= 0 && second.y >= second.x && third.x >= third.y) {
    weights = {0, third.x - third.y, second.y - second.x};
  }
  weights = glm::max(weights, 0.0);
  const double sum = weights.x + weights.y + weights.z;
  return sum > 0 ? to(weights.y / sum, weights.z / sum) : to(0, 0);
}

TriangleTree::TriangleTree(const EditableMesh& mesh) : nodes_(1) {
  for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
    const auto [a, b, c] = mesh.faces[face].corners;
    if (a != no_index)
      items_.push_back({{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}, face});
  }
  if (!items_.empty()) build(0, 0, static_cast<uint32_t>(items_.size()));
}

void TriangleTree::build(uint32_t node, uint32_t first, uint32_t count) {
  constexpr uint32_t leaf_size = 3;
  const std::span<Item> items = std::span(items_).subspan(first, count);
  if (count <= leaf_size) {
    Box3 box;
    for (const Item& item : items) {
      for (const glm::ivec3& corner : item.corners) box.add(glm::dvec3(corner));
    }
    nodes_[node] = {box.low, box.high, first, count};
    return;
  }
  const auto place = [](const Item& item, int axis) {
    return int64_t{item.corners[0][axis]} + item.corners[1][axis] + item.corners[2][axis];
  };
  Box3 places;
  for (const Item& item : items)
    places.add(glm::dvec3(place(item, 0), place(item, 1), place(item, 2)));
  const glm::dvec3 size = places.size();
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  std::ranges::nth_element(items, items.begin() + count / 2, {},
                           [&](const Item& item) { return place(item, axis); });
  const auto halves = static_cast<uint32_t>(nodes_.size());
  nodes_.resize(halves + 2);
  build(halves, first, count / 2);
  build(halves + 1, first + count / 2, count - count / 2);
  nodes_[node] = {glm::min(nodes_[halves].low, nodes_[halves + 1].low),
                  glm::max(nodes_[halves].high, nodes_[halves + 1].high), halves, 0};
}

}  // namespace talus
