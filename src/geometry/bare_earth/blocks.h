#pragma once

#include <glm/vec2.hpp>
#include <memory>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// The low points of a square of the world. It is the unit in which the cloud is read.
struct PointBlock {
  static constexpr int side = 128;
  /// The side of a square of `coarse`.
  static constexpr int coarse_step = 4;

  PointBlock(const BareEarth::Points& cloud, glm::ivec2 corner);

  /// Both are empty if the block has no points.
  LowPoints points;
  /// The lowest heights.
  Grid<float> coarse;
  /// The squares from `low` up to `end` hold all the points.
  glm::ivec2 low{side};
  glm::ivec2 end{0};
};

/// Blocks that lie side by side. Places are metres from the first one's corner.
using BlockWindow = Grid<std::shared_ptr<const PointBlock>>;

/// A rectangle of squares.
struct SquareRange {
  glm::ivec2 low{0};
  glm::ivec2 end{0};

  [[nodiscard]] bool empty() const { return low.x >= end.x || low.y >= end.y; }
  [[nodiscard]] SquareRange grown(int margin) const { return {low - margin, end + margin}; }
  [[nodiscard]] SquareRange within(const SquareRange& other) const {
    return {glm::max(low, other.low), glm::min(end, other.end)};
  }
};

/// A part of `range` that holds all of its points, and little more.
[[nodiscard]] SquareRange occupied_part(const BlockWindow& blocks, const SquareRange& range);

/// The points of `range`, inside an empty border.
[[nodiscard]] LowPoints points_of(const BlockWindow& blocks, const SquareRange& range, int border);

}  // namespace talus::bare_earth
