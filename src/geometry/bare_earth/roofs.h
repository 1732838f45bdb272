#pragma once

#include "geometry/bare_earth/blocks.h"

namespace talus::bare_earth {

/// The longest roof that is found, in metres. The window must reach 16 more around the points.
inline constexpr int longest_roof = 240;

/// Marks the points on roofs, which may be too wide or too low for any opening: smooth patches with
/// a wall down along most of their outline. Square (0, 0) of `points` is at `corner` of `blocks`.
[[nodiscard]] Marks wide_roofs(const BlockWindow& blocks, const LowPoints& points,
                               glm::ivec2 corner);

}  // namespace talus::bare_earth
