#pragma once

#include <array>
#include <glm/geometric.hpp>
#include <limits>
#include <vector>

#include "geometry/mesh/editable_mesh.h"

namespace talus {

using SpaceTriangle = std::array<glm::dvec3, 3>;

[[nodiscard]] inline SpaceTriangle triangle_of(const EditableMesh& mesh,
                                               const std::array<uint32_t, 3>& corners) {
  return {mesh.vertices[corners[0]], mesh.vertices[corners[1]], mesh.vertices[corners[2]]};
}

[[nodiscard]] inline glm::dvec3 centre_of(const SpaceTriangle& triangle) {
  return (triangle[0] + triangle[1] + triangle[2]) / 3.0;
}

/// Its length is twice the area.
[[nodiscard]] inline glm::dvec3 normal_of(const SpaceTriangle& triangle) {
  return glm::cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
}

/// From a point to the nearest point of a triangle, whose corners must differ. Rounding can make it
/// too large for a sliver, but never too small.
[[nodiscard]] double squared_distance(const glm::dvec3& point, const SpaceTriangle& triangle);

/// No more than squared_distance, and much quicker.
[[nodiscard]] inline double squared_gap_to_box(const glm::dvec3& point,
                                               const SpaceTriangle& triangle) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = least(least(triangle[0][axis], triangle[1][axis]), triangle[2][axis]);
    const double high = greatest(greatest(triangle[0][axis], triangle[1][axis]), triangle[2][axis]);
    const double gap = point[axis] - least(greatest(point[axis], low), high);
    sum += gap * gap;
  }
  return sum;
}

/// Finds the face of a mesh that is nearest to a point in space. It keeps its own copy of them.
class TriangleTree {
 public:
  struct Nearest {
    uint32_t face = no_index;
    double distance = std::numeric_limits<double>::infinity();
  };

  /// Leaves out the faces whose first corner is `no_index`.
  explicit TriangleTree(const EditableMesh& mesh);

  /// The nearest of the faces whose numbers `accepts` takes, or the first that is found within
  /// `enough`. It returns `best` if none is nearer.
  template <class Accepts>
  [[nodiscard]] Nearest nearest(const glm::dvec3& point, double enough, const Accepts& accepts,
                                Nearest best) const {
    if (best.distance <= enough) return best;
    best.distance *= best.distance;
    if (!items_.empty()) search(0, point, enough * enough, accepts, best);
    return {best.face, std::sqrt(best.distance)};
  }

 private:
  struct Item {
    std::array<glm::ivec3, 3> corners;
    uint32_t face;
  };
  struct Node {
    glm::dvec3 low;
    glm::dvec3 high;
    /// A leaf has `count` items from `first`. Otherwise the halves are nodes `first` and the next.
    uint32_t first;
    uint32_t count;
  };

  void build(uint32_t node, uint32_t first, uint32_t count);

  [[nodiscard]] double squared_gap(uint32_t node, const glm::dvec3& point) const {
    const glm::dvec3 gap = point - glm::clamp(point, nodes_[node].low, nodes_[node].high);
    return glm::dot(gap, gap);
  }

  /// Distances are squared here.
  template <class Accepts>
  void search(uint32_t index, const glm::dvec3& point, double enough, const Accepts& accepts,
              Nearest& best) const {
    const Node& node = nodes_[index];
    for (uint32_t i = node.first; i < node.first + node.count && best.distance > enough; ++i) {
      const auto& [corners, face] = items_[i];
      const SpaceTriangle triangle{corners[0], corners[1], corners[2]};
      if (squared_gap_to_box(point, triangle) >= best.distance || !accepts(face)) continue;
      const double distance = squared_distance(point, triangle);
      if (distance < best.distance) best = {face, distance};
    }
    if (node.count > 0) return;
    const std::array gaps{squared_gap(node.first, point), squared_gap(node.first + 1, point)};
    const uint32_t nearer = gaps[1] < gaps[0] ? 1 : 0;
    for (const uint32_t half : {nearer, 1 - nearer}) {
      if (gaps[half] < best.distance && best.distance > enough)
        search(node.first + half, point, enough, accepts, best);
    }
  }

  std::vector<Item> items_;
  std::vector<Node> nodes_;
};

}  // namespace talus
