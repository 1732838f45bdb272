#pragma once

#include "formats/height_tile.h"
#include "talus/formats/paint_tiles.h"

namespace talus::painting {

/// Writes `child` at half its resolution into its quadrant of `parent`. A border is filtered only
/// along itself, so tiles that agree on it still do.
void halve_into(const SplatTile& child, int quadrant, SplatTile& parent);

/// Repeats the last of the terrain's columns and rows to the end of the tile, as heights do, and
/// drops the layers that then have no weight.
void finish_tile(const HeightfieldLayout& layout, TileKey key, SplatTile& tile);

}  // namespace talus::painting
