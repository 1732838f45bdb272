#include "export/cesium/full_levels.h"

#include <algorithm>
#include <cmath>

#include "talus/core/tile_key.h"

namespace talus {
namespace {

/// One range, or two on either side of the antimeridian.
std::vector<TileRange> ranges_over(const Box2& extent, int level) {
  if (extent.empty()) return {};
  const int rows = 1 << level;
  const int columns = 2 * rows;
  const auto in_tiles = [&](glm::dvec2 degrees) {
    const glm::dvec2 from_corner = degrees + glm::dvec2(180, 90);
    return glm::clamp(from_corner, glm::dvec2(0), glm::dvec2(720, 180)) * (rows / 180.0);
  };
  const glm::ivec2 first =
      glm::min(glm::ivec2(glm::floor(in_tiles(extent.low))), glm::ivec2(columns, rows) - 1);
  const glm::ivec2 last = glm::max(glm::ivec2(glm::ceil(in_tiles(extent.high))) - 1, first);
  if (last.x - first.x + 1 >= columns) return {{0, first.y, columns - 1, last.y}};
  if (last.x < columns) return {{first.x, first.y, last.x, last.y}};
  return {{0, first.y, last.x - columns, last.y}, {first.x, first.y, columns - 1, last.y}};
}

std::vector<TileRange> ranges_without(const std::vector<TileRange>& ranges, const TileRange& gone) {
  std::vector<TileRange> left;
  for (const auto& [west, south, east, north] : ranges) {
    const int from = std::max(west, gone.first_x);
    const int to = std::min(east, gone.last_x);
    for (const TileRange& piece : {TileRange{west, south, std::min(east, gone.first_x - 1), north},
                                   TileRange{std::max(west, gone.last_x + 1), south, east, north},
                                   TileRange{from, south, to, std::min(north, gone.first_y - 1)},
                                   TileRange{from, std::max(south, gone.last_y + 1), to, north}}) {
      if (piece.first_x <= piece.last_x && piece.first_y <= piece.last_y) left.push_back(piece);
    }
  }
  return left;
}

}  // namespace

Availability with_full_levels(const Availability& stored, const Box2& extent) {
  Availability levels = stored;
  levels.resize(std::min<size_t>(levels.size(), TileKey::max_level + 1));
  while (!levels.empty() && levels.back().empty()) levels.pop_back();
  for (int level = 0; level < std::ssize(levels); ++level) {
    for (const TileRange& range : ranges_over(extent, level)) {
      levels[level] = ranges_without(levels[level], range);
      levels[level].insert(levels[level].begin(), range);
    }
  }
  return levels;
}

}  // namespace talus
