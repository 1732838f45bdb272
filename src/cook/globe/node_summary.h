#pragma once

#include <map>
#include <optional>

#include "cook/globe/tile_mesher.h"

namespace talus::globe {

/// What a cell, or a node above the cells, tells its parent, besides its own top tile.
struct NodeSummary {
  /// The top tile's error.
  double error = 0;
  Borders borders;
  /// Borders of coarser levels that start at one of this node's corners, by level and side. These
  /// are the ones that a neighbour traces from the ground, which an ancestor of ours cannot read.
  std::map<std::pair<int, Side>, Border> ancestor_borders;
  /// A small leaf is not stored until its parent turns out not to be a leaf itself. That is how
  /// flat ground and sea stop early.
  std::optional<CookedTile> held_back;
};

/// Whether a leaf is small enough to hold back.
[[nodiscard]] bool may_merge_upwards(const TileEntry& leaf);

[[nodiscard]] Bytes encode_summary(const NodeSummary& summary);
[[nodiscard]] NodeSummary decode_summary(ByteView bytes);

}  // namespace talus::globe
