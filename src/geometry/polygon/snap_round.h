#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <vector>

namespace talus {

/// Rounds edges to a coarser grid without making any two cross that did not (Hobby, "Practical
/// segment intersection with finite precision output", 1999; Guibas and Marimont, "Rounding
/// arrangements dynamically", 1995).
///
/// A cell that holds a vertex is hot, and every edge is bent through the centre of each hot cell
/// that it passes. Polygons that met before still meet, even where a corner of one lay on an edge
/// of another, and a polygon that vanishes leaves no gap.
class SnapRounder {
 public:
  /// Cell centres are the multiples of 2^`shift`, which must be at least 1. `cells` are the hot
  /// ones, in any order and perhaps repeated. Coordinates are as Sweep's.
  SnapRounder(std::span<const glm::ivec2> cells, int shift);

  [[nodiscard]] static glm::ivec2 cell_of(glm::ivec2 point, int shift) {
    return (point + (1 << (shift - 1))) >> shift;
  }

  /// Appends the hot cells that the edge passes after `from`'s, in order, ending with `to`'s.
  void route(glm::ivec2 from, glm::ivec2 to, std::vector<glm::ivec2>& cells) const;

 private:
  void add_passed_cells(glm::ivec2 from, glm::ivec2 to, std::vector<glm::ivec2>& cells) const;

  int shift_;
  /// The hot cells in upright strips, each from south to north.
  int west_ = 0;
  int strip_shift_ = 0;
  std::vector<uint32_t> strip_starts_;
  std::vector<glm::ivec2> cells_;
};

}  // namespace talus
