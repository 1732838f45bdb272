#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

/// A triangle by its corners, counter-clockwise from above.
struct LooseFace {
  std::array<glm::ivec3, 3> corners;
  uint16_t material = 0;

  [[nodiscard]] int64_t area() const { return plan_area(corners[0], corners[1], corners[2]); }
  [[nodiscard]] LatticeRect bounds() const {
    return plan_bounds(corners[0], corners[1], corners[2]);
  }
};

/// Finds faces by their bounds in plan, however unevenly they are spread.
class FaceTree {
 public:
  explicit FaceTree(std::span<const LooseFace> faces) {
    items_.reserve(faces.size());
    for (uint32_t i = 0; i < faces.size(); ++i) items_.push_back({faces[i].bounds(), {}, i});
    build(items_);
  }

  /// Calls `visit` with the number of each face whose bounds meet `rect`.
  template <class Visit>
  void near(const LatticeRect& rect, const Visit& visit) const {
    search(items_, rect, visit);
  }

 private:
  struct Item {
    LatticeRect own;
    /// In the middle item of a node: the bounds of the node.
    LatticeRect all;
    uint32_t face;
  };

  static void build(std::span<Item> items) {
    if (items.empty()) return;
    LatticeRect all = items[0].own;
    for (const Item& item : items)
      all = {glm::min(all.low, item.own.low), glm::max(all.high, item.own.high)};
    const int axis = all.high.x - all.low.x >= all.high.y - all.low.y ? 0 : 1;
    const size_t middle = items.size() / 2;
    std::ranges::nth_element(
        items, items.begin() + static_cast<ptrdiff_t>(middle), {},
        [axis](const Item& item) { return int64_t{item.own.low[axis]} + item.own.high[axis]; });
    items[middle].all = all;
    build(items.first(middle));
    build(items.subspan(middle + 1));
  }

  template <class Visit>
  static void search(std::span<const Item> items, const LatticeRect& rect, const Visit& visit) {
    const size_t middle = items.size() / 2;
    if (items.empty() || !rect.intersects(items[middle].all)) return;
    if (rect.intersects(items[middle].own)) visit(items[middle].face);
    search(items.first(middle), rect, visit);
    search(items.subspan(middle + 1), rect, visit);
  }

  std::vector<Item> items_;
};

}  // namespace talus
