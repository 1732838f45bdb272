#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "talus/runtime/terrain.h"

namespace talus {

/// A mesh layer's index as a quadtree. A node is a position in the index.
class TileTree {
 public:
  static constexpr int none = -1;

  TileTree(std::vector<TileEntry> index, Frame frame, const Box2& root);

  [[nodiscard]] bool on_globe() const { return on_globe_; }
  [[nodiscard]] std::span<const TileEntry> index() const { return index_; }
  /// The western and the eastern root. Either may be `none`.
  [[nodiscard]] const std::array<int, 2>& roots() const { return roots_; }
  /// The node's children by quadrant. If only some are `none`, the ground in those quadrants is the
  /// parent's own on the globe, and is absent in the local frame.
  [[nodiscard]] const std::array<int, 4>& children(int node) const { return children_[node]; }
  [[nodiscard]] bool is_leaf(int node) const {
    return children_[node] == std::array{none, none, none, none};
  }
  [[nodiscard]] int find(TileKey key) const;
  [[nodiscard]] Box2 box(TileKey key) const { return tile_box(root_, key); }
  /// The heights of the node and of everything below it.
  [[nodiscard]] const HeightRange& range(int node) const { return ranges_[node]; }

  /// The key at the tree's depth over a point, whose longitude is wrapped already. A border belongs
  /// to the tile east or north of it, and a point outside to the nearest. It must not be NaN.
  [[nodiscard]] TileKey deepest_key(glm::dvec2 point) const {
    const glm::ivec2 cell(glm::clamp((point - root_.low) * cells_per_unit_, {0, 0}, last_cell_));
    return {depth_, cell.x, cell.y};
  }
  /// The deepest node over a point, or `none`.
  [[nodiscard]] int deepest_node(glm::dvec2 point) const {
    const TileKey key = deepest_key(point);
    int node = roots_[key.x >> depth_];
    for (int level = 1; node != none && level <= depth_; ++level) {
      const int child = children_[node][key.ancestor(level).quadrant()];
      if (child == none) return on_globe_ || is_leaf(node) ? node : none;
      node = child;
    }
    return node;
  }

  /// Calls `visit(node, part)` for each tile's box, or quadrant, that is the finest ground and
  /// touches `area`. Nothing is visited at or below a node for which `enter(node)` is false.
  template <class Enter, class Visit>
  void visit_finest(const Box2& area, const Enter& enter, const Visit& visit) const {
    for (const int root : roots_) {
      if (root != none) descend(root, area, enter, visit);
    }
  }

 private:
  template <class Enter, class Visit>
  void descend(int node, const Box2& area, const Enter& enter, const Visit& visit) const {
    const TileKey key = index_[node].key;
    if (!box(key).intersects(area) || !enter(node)) return;
    if (is_leaf(node)) return visit(node, box(key));
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      if (const int child = children_[node][quadrant]; child != none) {
        descend(child, area, enter, visit);
      } else if (const Box2 part = box(key.child(quadrant)); on_globe_ && part.intersects(area)) {
        visit(node, part);
      }
    }
  }

  std::vector<TileEntry> index_;
  bool on_globe_;
  Box2 root_;
  int depth_;
  glm::dvec2 cells_per_unit_;
  glm::dvec2 last_cell_;
  std::array<int, 2> roots_;
  std::vector<std::array<int, 4>> children_;
  std::vector<HeightRange> ranges_;
};

}  // namespace talus
