#pragma once

#include <span>

#include "talus/core/summary.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// Adds the error, depth and size of a mesh layer, whose sorted index is given.
void report_mesh_tiles(std::span<const TileEntry> index, Summary& summary);

}  // namespace talus
