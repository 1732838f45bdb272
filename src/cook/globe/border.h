#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "formats/mesh_tile.h"
#include "sources/stack/loaded_ground.h"
#include "talus/core/tile_key.h"

namespace talus::globe {

struct BorderVertex {
  /// From 0 to tile_span, eastwards or northwards.
  uint16_t along = 0;
  OctNormal normal;
  float height = 0;
};

/// The vertices along one side of a tile. They depend only on the ground along that side, so two
/// neighbouring tiles compute the same border independently.
struct Border {
  std::vector<BorderVertex> vertices;
  /// Its largest distance from the ground, before heights are quantised.
  double error = 0;
};

/// By Side.
using Borders = std::array<Border, 4>;

[[nodiscard]] constexpr bool runs_north(Side side) {
  return side == Side::west || side == Side::east;
}

/// The line of a tile's side, as a box with no width.
[[nodiscard]] Box2 side_line(TileKey key, Side side);

/// The quadrants along a side, in the direction that it runs.
[[nodiscard]] std::array<int, 2> quadrants_along(Side side);

/// The coordinate of line `index` of a level's regular grid.
[[nodiscard]] int grid_coordinate(int level, int index);

/// Thins the ground along `line` to within `tolerance`, keeping the points of the level's grid.
/// It also keeps the ends of level stretches that are at least `least_flat` of the line's length.
/// `beside` are as BorderPoints gives them, and count as ground on the line.
[[nodiscard]] Border trace_border(const LoadedGround& ground, int level, const Box2& line,
                                  double tolerance, std::optional<double> least_flat,
                                  std::span<const glm::dvec2> beside);

/// Makes a border of `level` from its two halves at the next level.
[[nodiscard]] Border join_borders(int level, const Border& first, const Border& second);

/// The ground's normal in ECEF, where it rises by `gradient` metres a degree. Angles are given as
/// their cosine and sine.
[[nodiscard]] OctNormal ground_normal(glm::dvec2 gradient, glm::dvec2 longitude,
                                      glm::dvec2 latitude);

}  // namespace talus::globe
