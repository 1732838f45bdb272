#include "archive/levels.h"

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

}  // namespace talus
