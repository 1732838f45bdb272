#pragma once

#include <hwy/cache_control.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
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
  [[nodiscard]] std::span<const int32_t> changes() const {
    return {changes_.data(), change_count_};
  }
  [[nodiscard]] bool has_changed(int32_t triangle) const { return triangles_[triangle].changed; }
  void forget_changes();

  [[nodiscard]] const std::vector<Point>& points() const { return points_; }
  [[nodiscard]] size_t triangle_count() const { return triangles_.size(); }
  /// Counter-clockwise.
  [[nodiscard]] const std::array<int32_t, 3>& corners(int32_t triangle) const {
    return triangles_[triangle].corners;
  }

  /// A hint that `triangle` will be used soon.
  void prefetch(int32_t triangle) const { hwy::Prefetch(&triangles_[triangle]); }

  /// All triangles' corners, in an order that compresses well.
  [[nodiscard]] std::vector<uint32_t> ordered_indices() const;

 private:
  /// Edge i of a triangle runs from its corner i to the next, and is named 4 x triangle + i.
  using Edge = int32_t;
  static constexpr Edge no_edge = -1;

  struct alignas(32) Triangle {
    std::array<int32_t, 3> corners;
    /// The same edges as the neighbours name them.
    std::array<Edge, 3> twins;
    bool changed;
  };

  // Tables in bits, as a branch here would be mispredicted.
  [[nodiscard]] static int next(int i) { return (0b00'10'01 >> (2 * i)) & 3; }
  [[nodiscard]] static int previous(int i) { return (0b01'00'10 >> (2 * i)) & 3; }

  /// An edge of the cavity, which runs counter-clockwise round it to the vertex `end`.
  struct Wall {
    int32_t end;
    Edge outside;
  };

  int32_t add_triangle();
  void dig_cavity(Point point, int32_t triangle);
  void fill_cavity(int32_t vertex);

  std::vector<Point> points_;
  std::vector<Triangle> triangles_;
  /// It has room for every triangle and one more.
  std::vector<int32_t> changes_;
  size_t change_count_ = 0;
  /// The triangles whose circles hold the new vertex, their walls, and walls yet to be tested.
  std::vector<int32_t> cavity_;
  std::vector<Wall> walls_;
  std::vector<Wall> untested_;
};

}  // namespace talus
