#pragma once

#include "geometry/bare_earth/blocks.h"

namespace talus::bare_earth {

/// The longest roof that is found, in metres.
inline constexpr int longest_roof = 496;

struct WideRoofs {
  Marks marks;
  /// Set if a roof may go on beyond the window. One that reaches 16 m more than `longest_roof`
  /// around the points settles it.
  bool needs_wider_window = false;
};

/// Marks the points on roofs, which may be too wide or too low for any opening: smooth patches with
/// a wall down along most of their outline. Square (0, 0) of `points` is at `corner` of `blocks`.
[[nodiscard]] WideRoofs wide_roofs(const BlockWindow& blocks, const LowPoints& points,
                                   glm::ivec2 corner);

}  // namespace talus::bare_earth
