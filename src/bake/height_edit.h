#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "formats/height_tile.h"

namespace talus {

/// Reshapes the ground after it is sampled and filled, and before it is rounded and stored.
/// Its functions are called from several threads.
struct HeightEdit {
  /// A sample's new height may depend on the old heights within this many metres east and north.
  double margin = 0;
  /// Returns a hash that changes whenever the effect of `apply` inside the box would change.
  std::function<uint64_t(const Box2&)> fingerprint;
  /// Gets a cell's heights, with `margin` all round where the terrain has it. Neighbours agree on
  /// their border if positions are worked out from whole sample numbers, as in the layout.
  std::function<void(Grid<float>& heights, glm::dvec2 south_west, glm::dvec2 spacing)> apply;
};

/// Called once the grid and its CRS (WKT, or empty) are settled.
using MakeHeightEdit = std::function<HeightEdit(const HeightfieldLayout&, const std::string& crs)>;

}  // namespace talus
