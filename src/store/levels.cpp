#include "store/levels.h"

#include <algorithm>
#include <cmath>

#include "core/globe.h"

namespace talus {

std::vector<LevelInfo> measure_levels(std::span<const TileEntry> index) {
  std::vector<LevelInfo> levels;
  for (const TileEntry& entry : index) {
    levels.resize(entry.key.level + 1);
    LevelInfo& level = levels.back();
    ++level.tiles;
    level.error = std::max<double>(level.error, entry.error);
    level.edge += (entry.edge - level.edge) / static_cast<double>(level.tiles);
  }
  return levels;
}

float globe_edge_length(TileKey key, size_t triangles) {
  const Box2 box = tile_box(globe::root(), key);
  const glm::dvec2 metres = box.size() * globe::degree_size(box.centre().y);
  return static_cast<float>(
      std::sqrt(2 * metres.x * metres.y / static_cast<double>(std::max<size_t>(triangles, 1))));
}

std::optional<std::pair<double, double>> heights_of_leaves_in(std::span<const TileEntry> index,
                                                              const Box2& extent) {
  const glm::dvec2 turn(360, 0);
  const Box2 wrapped{extent.low - turn, extent.high - turn};
  std::pair<double, double> range(INFINITY, -INFINITY);
  for (const TileEntry& entry : index) {
    const Box2 box = tile_box(globe::root(), entry.key);
    if ((!box.intersects(extent) && !box.intersects(wrapped)) ||
        std::ranges::binary_search(index, entry.key.child(0), {}, &TileEntry::key)) {
      continue;
    }
    range = {std::min<double>(range.first, entry.lowest),
             std::max<double>(range.second, entry.highest)};
  }
  return range.first <= range.second ? std::optional(range) : std::nullopt;
}

}  // namespace talus
