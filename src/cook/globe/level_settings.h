#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>

#include "core/globe.h"

/// What each level of a globe must hold, and how large its parts may be.
namespace talus::globe {

/// A cell, which is read and meshed in one go, spans at most this many of its finest pixels.
inline constexpr double cell_pixels = 1024;
/// A tile that would need more vertices than this to be a leaf is split, for the sake of streaming.
inline constexpr size_t most_leaf_vertices = 16384;
/// Past these, tiles are far smaller than a pixel and still do not hold the bound.
inline constexpr int most_levels_in_cell = 13;
inline constexpr int most_tiles_in_cell = 30000;
/// A tile with a shore is a leaf only if its mask has a texel for each pixel.
inline constexpr double shore_tile_pixels = 256;

[[nodiscard]] constexpr double tile_degrees(int level) {
  return 180.0 / static_cast<double>(int64_t{1} << level);
}

/// Every tile has a regular grid of vertices, this many quads across, so that its flat triangles
/// follow the curve of the Earth. Each level's grid is part of the next one's.
[[nodiscard]] constexpr int grid_quads(int level) {
  constexpr std::array quads{32, 32, 16, 16, 16, 8, 8, 8, 4, 4, 4, 2, 2};
  return level < std::ssize(quads) ? quads[level] : 1;
}

/// How far a triangle can sink below the ellipsoid. In a Delaunay triangulation that holds the
/// grid, none is wider than a quad's diagonal.
[[nodiscard]] inline double chord_sag(int level) {
  const double diagonal = tile_degrees(level) / grid_quads(level) * std::numbers::sqrt2;
  return equatorial_radius * (1 - std::cos(diagonal / 2 * std::numbers::pi / 180));
}

/// The vertical error that keeps a tile within what clients assume, sag included.
[[nodiscard]] inline double level_tolerance(int level) {
  return level_error(level) - chord_sag(level);
}

/// The error allowed along a border that spans so many pixels. Tiles wider than half a cell are
/// leaves only on nearly flat ground, so their borders need not hold `max_error`. A tile above the
/// cells has half of its level's error for its distance from its children, borders included.
[[nodiscard]] inline double border_tolerance(int level, double pixels, double max_error) {
  const double for_level = 0.3 * level_tolerance(level);
  return pixels <= cell_pixels / 2 ? std::min(0.9 * max_error, for_level) : for_level;
}

}  // namespace talus::globe
