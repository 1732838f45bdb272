#pragma once

#include <span>
#include <vector>

#include "talus/formats/terrain_table.h"

namespace talus {

/// The figures of each level of a sorted index.
[[nodiscard]] std::vector<LevelInfo> measure_levels(std::span<const TileEntry> index);

/// TileEntry::edge for a globe tile that is covered by so many triangles.
[[nodiscard]] float globe_edge_length(TileKey key, size_t triangles);

}  // namespace talus
