#pragma once

#include "formats/mesh_tile.h"
#include "talus/core/tile_key.h"

namespace talus {

/// The globe's tile `key`, as the part of `coarser`, its ancestor at `level`, that lies over it.
/// The surface is the same but for the rounding of the new tile's own vertices.
[[nodiscard]] MeshTile cut_globe_tile(const MeshTile& coarser, int level, TileKey key);

}  // namespace talus
