#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "talus/formats/terrain_table.h"

namespace talus {

/// The figures of each level of a sorted index.
[[nodiscard]] std::vector<LevelInfo> measure_levels(std::span<const TileEntry> index);

/// TileEntry::edge for a globe tile that is covered by so many triangles.
[[nodiscard]] float globe_edge_length(TileKey key, size_t triangles);

/// The lowest and highest height of the globe's finest tiles that meet `extent`, whose longitudes
/// may pass 180. `index` is sorted. Nothing if there is no such tile.
[[nodiscard]] std::optional<std::pair<double, double>> heights_of_leaves_in(
    std::span<const TileEntry> index, const Box2& extent);

}  // namespace talus
