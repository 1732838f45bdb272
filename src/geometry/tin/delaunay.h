#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace talus {

/// A Delaunay triangulation of a square, on a lattice of 15-bit coordinates, that grows one point
/// at a time. Its predicates are exact.
class SquareDelaunay {
 public:
  static constexpr int span = 32767;

  struct Point {
    int32_t u;
    int32_t v;
  };

  /// Starts with vertices 0 to 3 at the south-west, south-east, north-west and north-east corners.
  SquareDelaunay();

  /// Adds a vertex, searching from the triangle `near`. False if there is one at `point` already.
  bool insert(Point point, int32_t near);

  /// The triangles made or changed since `forget_changes`, each once.
  [[nodiscard]] const std::vector<int32_t>& changes() const { return changes_; }
  [[nodiscard]] bool has_changed(int32_t triangle) const { return triangles_[triangle].changed; }
  void forget_changes();

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] size_t triangle_count() const { return triangles_.size(); }
  /// Counter-clockwise.
  [[nodiscard]] const std::array<int32_t, 3>& corners(int32_t triangle) const {
    return triangles_[triangle].corners;
  }

  /// All triangles' corners, in an order that compresses well: neighbours follow each other.
  [[nodiscard]] std::vector<uint32_t> ordered_indices() const;

 private:
  /// Edge i of a triangle runs from its corner i to the next, and is named 4 x triangle + i.
  using Edge = int32_t;
  static constexpr Edge no_edge = -1;

  struct Triangle {
    std::array<int32_t, 3> corners;
    /// The same edges as the neighbours name them.
    std::array<Edge, 3> twins;
    bool changed;
  };

  [[nodiscard]] static int next(int i) { return i == 2 ? 0 : i + 1; }
  [[nodiscard]] static int previous(int i) { return i == 0 ? 2 : i - 1; }

  int32_t add_triangle();
  void set(int32_t triangle, std::array<int32_t, 3> corners, std::array<Edge, 3> twins);
  void split_triangle(int32_t triangle, int32_t vertex);
  void split_edge(Edge edge, int32_t vertex);
  void restore_delaunay();

  std::vector<Point> points_;
  std::vector<Triangle> triangles_;
  std::vector<int32_t> changes_;
  /// Triangles whose corner 0 is the new vertex, and whose edge 1 may have to flip.
  std::vector<int32_t> suspects_;
};

}  // namespace talus
