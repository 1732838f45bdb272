#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "talus/runtime/patches.h"

namespace talus {

/// Rounding may leave a sample this many quads from the one that it lies on.
inline constexpr double seam_slack = 1e-4;

/// Where the rims of two grids lie on each other.
struct SharedEdge {
  /// The axis that crosses it: 0 if the grids are east and west of each other.
  int across = 0;
  /// Whether the first grid is the western or southern one.
  bool first_is_before = false;
};

/// Nothing for grids that lie apart, overlap or touch only at a corner.
[[nodiscard]] inline std::optional<SharedEdge> shared_edge(const PatchGrid& a, const PatchGrid& b) {
  const glm::dvec2 a_end = a.origin + a.spacing * glm::dvec2(a.quads);
  const glm::dvec2 b_end = b.origin + b.spacing * glm::dvec2(b.quads);
  const glm::dvec2 slack = glm::min(a.spacing, b.spacing) * seam_slack;
  for (const int across : {0, 1}) {
    const int along = 1 - across;
    const bool before = std::abs(a_end[across] - b.origin[across]) <= slack[across];
    const bool after = std::abs(b_end[across] - a.origin[across]) <= slack[across];
    const double from = std::max(a.origin[along], b.origin[along]);
    const double to = std::min(a_end[along], b_end[along]);
    if ((before || after) && to - from > slack[along]) return SharedEdge{across, before};
  }
  return std::nullopt;
}

}  // namespace talus
