#pragma once

#include <cstdint>
#include <vector>

#include "polygons/tile_pieces.h"
#include "talus/formats/polygon_tile.h"

namespace talus {

/// A tile's pieces, rounded and triangulated.
struct TileShapes {
  /// Without heights and properties. A shape's feature is a position in `pieces`.
  PolygonTile tile;
  /// The pieces that have any area left, in order.
  std::vector<uint32_t> pieces;
  /// The ground that positions are spread over.
  Box2 region;
  /// How many steps the grid that they were rounded to has across the tile.
  int steps = 0;
};

/// Rounds to the finest grid that the layout has.
[[nodiscard]] TileShapes make_fine_shapes(const TilePieces& pieces, const Box2& box, Frame frame,
                                          PolygonLayout layout);

/// Simplifies, by rounding to a grid coarse enough to leave a tile that is quick to draw.
[[nodiscard]] TileShapes make_coarse_shapes(const TilePieces& pieces, const Box2& box, Frame frame);

/// How many steps the finest grid has across a tile.
[[nodiscard]] int finest_steps(PolygonLayout layout);

/// The fewest steps that a coarse grid has, unless the tile holds piles of overlapping polygons.
inline constexpr int usual_coarsest_steps = 151;

}  // namespace talus
