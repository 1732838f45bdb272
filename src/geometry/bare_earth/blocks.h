#pragma once

#include <glm/vec2.hpp>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// The low points of a square of the world. It is the unit in which the cloud is read.
struct PointBlock {
  static constexpr int side = 128;
  /// The metres in a square of `coarse`.
  static constexpr int coarse_step = 4;

  PointBlock(const BareEarth::Points& cloud, glm::ivec2 corner);

  /// Both grids are empty if the block has no points.
  LowPoints points;
  /// The lowest heights, but for a few that lie far beneath the rest.
  Grid<float> coarse;
  SquareRange occupied;
};

/// Blocks that lie side by side. Places are metres from the first one's corner.
using BlockWindow = Grid<const PointBlock*>;

/// A part of `range` that holds all of its points, and little more.
[[nodiscard]] SquareRange occupied_part(const BlockWindow& blocks, const SquareRange& range);

/// The points of `range`, inside an empty border.
[[nodiscard]] LowPoints points_of(const BlockWindow& blocks, const SquareRange& range, int border);

/// The coarse heights of a range of coarse squares, which may pass the window's edge.
[[nodiscard]] Grid<float> coarse_heights(const BlockWindow& blocks, const SquareRange& range);

/// The coarse squares that cover a range of metres, which may start a little below zero.
[[nodiscard]] inline SquareRange coarse_range(const SquareRange& range) {
  static_assert(PointBlock::coarse_step == 4);
  return {range.low >> 2, (range.end + 3) >> 2};
}

}  // namespace talus::bare_earth
