#pragma once

#include <algorithm>
#include <vector>

#include "runtime/mesh/tile_tree.h"
#include "talus/runtime/view.h"

namespace talus {

/// A tile that selection meets. On the globe it may be a quadrant that has no tile of its own.
struct MeshCandidate {
  TileKey key;
  /// The tile's node, or its parent's if it is cut from that.
  int node = 0;
  double distance = 0;
  bool visible = false;
};

/// Chooses mesh tiles by screen-space error, from the index alone.
class MeshSelection {
 public:
  /// Both must outlive this object.
  MeshSelection(const Terrain& terrain, const View& view);

  /// Calls `draw(tile)` for each tile to draw and `split(tile)` for each tile that its children
  /// replace. Children replace a tile only when `ready(child)` holds for all of them, visible or
  /// not, so that turning the camera leaves no gap.
  template <class Ready, class Split, class Draw>
  void run(const Ready& ready, const Split& split, const Draw& draw) const {
    for (const int root : tree_.roots()) {
      if (root == TileTree::none) continue;
      const MeshCandidate tile = measure(tree_.index()[root].key, root);
      if (ready(tile)) descend(tile, ready, split, draw);
    }
  }

 private:
  template <class Ready, class Split, class Draw>
  void descend(const MeshCandidate& tile, const Ready& ready, const Split& split,
               const Draw& draw) const {
    if (!tile.visible) return;
    if (suffices(tile)) return draw(tile);
    std::array<MeshCandidate, 4> children;
    bool all_ready = true;
    for (int quadrant = 0; quadrant < 4; ++quadrant) {
      const int child = tree_.children(tile.node)[quadrant];
      if (child == TileTree::none && !tree_.on_globe()) continue;
      children[quadrant] =
          measure(tile.key.child(quadrant), child == TileTree::none ? tile.node : child);
      all_ready &= ready(children[quadrant]);
    }
    if (!all_ready) return draw(tile);
    split(tile);
    for (const MeshCandidate& child : children) descend(child, ready, split, draw);
  }

  [[nodiscard]] MeshCandidate measure(TileKey key, int node) const;
  void measure_on_globe(const Box3& box, MeshCandidate& tile) const;
  [[nodiscard]] bool suffices(const MeshCandidate& tile) const;

  const TileTree& tree_;
  const Placement& placement_;
  const View& view_;
  /// On the globe: the eye's longitude, latitude and height, and a height below all ground.
  glm::dvec3 eye_{0};
  double floor_ = 0;
};

}  // namespace talus
