#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

/// A lattice point's place along a Z-order curve. Neither coordinate may be negative.
[[nodiscard]] inline uint64_t z_order_of(glm::ivec2 point) {
  const auto spread = [](uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000ffff0000ffff;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
  };
  return spread(point.x) | spread(point.y) << 1;
}

[[nodiscard]] inline LatticeRect rect_between(glm::ivec2 a, glm::ivec2 b) {
  return {{least(a.x, b.x), least(a.y, b.y)}, {greatest(a.x, b.x), greatest(a.y, b.y)}};
}

/// Finds the rectangles near a segment or a point, however unevenly they are spread.
class RectTree {
 public:
  explicit RectTree(std::span<const LatticeRect> rects);

  /// Lists every rectangle within `margin` of the segment, among some others.
  void along(glm::ivec2 from, glm::ivec2 to, int margin, std::vector<uint32_t>& found) const;

  /// Calls `measure` with each item that may be the nearest to `point`. It returns the least
  /// squared distance so far.
  template <class Measure>
  void approach(glm::ivec2 point, const Measure& measure) const {
    double best = 1e300;
    if (!items_.empty()) approach_from(1, point, measure, best);
  }

 private:
  static constexpr size_t leaf_size = 4;

  [[nodiscard]] std::span<const uint32_t> items_of(size_t leaf) const;
  [[nodiscard]] double squared_distance(size_t node, glm::ivec2 point) const;

  template <class Measure>
  void approach_from(size_t node, glm::ivec2 point, const Measure& measure, double& best) const {
    if (squared_distance(node, point) >= best) return;
    if (node >= first_leaf_) {
      for (const uint32_t item : items_of(node)) best = measure(item);
      return;
    }
    const bool second = squared_distance(2 * node + 1, point) < squared_distance(2 * node, point);
    approach_from(2 * node + (second ? 1 : 0), point, measure, best);
    approach_from(2 * node + (second ? 0 : 1), point, measure, best);
  }

  std::vector<uint32_t> items_;
  /// The halves of node n are 2n and 2n + 1.
  std::vector<LatticeRect> nodes_;
  size_t first_leaf_;
};

}  // namespace talus
