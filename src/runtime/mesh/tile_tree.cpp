#include "runtime/mesh/tile_tree.h"

#include <algorithm>
#include <cmath>

namespace talus {

TileTree::TileTree(std::vector<TileEntry> index, Frame frame, const Box2& root)
    : index_(std::move(index)),
      on_globe_(frame == Frame::globe),
      root_(root),
      depth_(index_.empty() ? 0 : std::clamp(index_.back().key.level, 0, TileKey::max_level)),
      cells_per_unit_(std::ldexp(1.0, depth_) / root.size()),
      last_cell_(glm::dvec2(on_globe_ ? 2 : 1, 1) * std::ldexp(1.0, depth_) - 1.0),
      roots_{find({0, 0, 0}), on_globe_ ? find({0, 1, 0}) : none},
      children_(index_.size(), {none, none, none, none}),
      ranges_(index_.size()) {
  // Backwards, so that a node's range is whole before its parent takes it.
  for (int node = static_cast<int>(index_.size()) - 1; node >= 0; --node) {
    const TileEntry& entry = index_[node];
    ranges_[node].add({entry.lowest, entry.highest});
    const int parent = entry.key.level > 0 ? find(entry.key.parent()) : none;
    if (parent == none) continue;
    children_[parent][entry.key.quadrant()] = node;
    ranges_[parent].add(ranges_[node]);
  }
}

int TileTree::find(TileKey key) const {
  const auto found = std::ranges::lower_bound(index_, key, {}, &TileEntry::key);
  return found != index_.end() && found->key == key ? static_cast<int>(found - index_.begin())
                                                    : none;
}

}  // namespace talus
