#pragma once

#include <array>
#include <cstdint>
#include <glm/vec2.hpp>
#include <vector>

namespace talus::painting {

/// Points in a unit square that wraps round, ranked so that the first n of them, for any n, are at
/// least `spacing / sqrt(n)` apart. Keeping the low ranks thins them without making clumps.
struct BlueNoise {
  static constexpr int count = 1 << 14;
  static constexpr double spacing = 0.68;
  /// The square is cut into this many blocks along each side.
  static constexpr int blocks_across = 16;

  struct Point {
    glm::dvec2 position{0};
    uint32_t rank = 0;
  };

  /// Row by row, each in order of rank.
  std::array<std::vector<Point>, size_t{blocks_across} * blocks_across> blocks;
};

/// Always the same points, made on first use.
[[nodiscard]] const BlueNoise& blue_noise();

}  // namespace talus::painting
