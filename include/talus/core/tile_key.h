#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>

#include "talus/core/box.h"

namespace talus {

/// The address of a quadtree tile. Level 0 is the coarsest; x counts east and y north.
struct TileKey {
  static constexpr int max_level = 28;

  int level = 0;
  int x = 0;
  int y = 0;

  [[nodiscard]] constexpr TileKey parent() const { return {level - 1, x >> 1, y >> 1}; }
  [[nodiscard]] constexpr TileKey ancestor(int at_level) const {
    return {at_level, x >> (level - at_level), y >> (level - at_level)};
  }
  /// Quadrants 0 to 3 are south-west, south-east, north-west and north-east.
  [[nodiscard]] constexpr TileKey child(int quadrant) const {
    return {level + 1, 2 * x + (quadrant & 1), 2 * y + (quadrant >> 1)};
  }
  /// Which of its parent's quadrants this tile is.
  [[nodiscard]] constexpr int quadrant() const { return (x & 1) | ((y & 1) << 1); }

  /// The address as one non-negative number, which sorts as the keys do.
  [[nodiscard]] constexpr int64_t packed() const {
    return (int64_t{level} << 58) | (int64_t{x} << 29) | int64_t{y};
  }
  [[nodiscard]] static constexpr TileKey unpack(int64_t packed) {
    constexpr int64_t mask = (1 << 29) - 1;
    return {static_cast<int>(packed >> 58), static_cast<int>((packed >> 29) & mask),
            static_cast<int>(packed & mask)};
  }

  auto operator<=>(const TileKey&) const = default;
};

/// As in "7/41/18".
[[nodiscard]] std::string to_string(TileKey key);

/// The ground that `key` covers, where `root` is that of tile 0/0/0.
[[nodiscard]] inline Box2 tile_box(const Box2& root, TileKey key) {
  const glm::dvec2 side = root.size() / static_cast<double>(int64_t{1} << key.level);
  return {root.low + side * glm::dvec2(key.x, key.y),
          root.low + side * glm::dvec2(key.x + 1, key.y + 1)};
}

}  // namespace talus

template <>
struct std::hash<talus::TileKey> {
  size_t operator()(talus::TileKey key) const noexcept {
    return std::hash<int64_t>{}(key.packed());
  }
};
