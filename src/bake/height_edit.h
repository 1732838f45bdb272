#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "geometry/coverage/canvas.h"
#include "talus/core/grid.h"

namespace talus {

/// Reshapes the ground after it is sampled and filled, and before it is rounded and stored.
/// Its functions are called from several threads.
struct HeightEdit {
  /// A sample's new height may depend on the old heights within this many metres east and north.
  double margin = 0;
  /// Returns a hash that changes whenever the effect of `apply` inside the box would change.
  std::function<uint64_t(const Box2&)> fingerprint;
  /// Gets a cell's heights, with `margin` all round where the terrain has it. Returns nothing, or 1
  /// for each sample that is to be a hole.
  std::function<Grid<uint8_t>(const SampleWindow&, Grid<float>& heights)> apply;
  /// If set, ground that no source has is a hole outside this box.
  std::optional<Box2> invents_only_in;
};

}  // namespace talus
