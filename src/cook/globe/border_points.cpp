#include "cook/globe/border_points.h"

#include <algorithm>

#include "cook/globe/level_settings.h"
#include "formats/mesh_tile.h"

namespace talus::globe {
namespace {

/// How many tiles of this level lie between a coordinate and the globe's west or south edge.
double tiles_before(double degrees, int axis, int level) {
  return (degrees - root().low[axis]) / tile_degrees(level);
}

}  // namespace

void BorderPoints::add(const PixelRun& run) {
  constexpr double beside = 2.0 / tile_span;
  for (int axis = 0; axis < 2; ++axis) {
    const std::span<const double> across = axis == 0 ? run.x : run.y;
    const std::span<const double> along = axis == 0 ? run.y : run.x;
    for (size_t i = 0; i < across.size(); ++i) {
      double tiles = tiles_before(across[i], axis, first_);
      for (int level = first_; level <= last_; ++level, tiles *= 2) {
        const auto line = static_cast<int64_t>(tiles + beside);
        if (tiles - static_cast<double>(line) < beside)
          points_[{level, axis, line}].emplace_back(along[i], run.height[i]);
      }
    }
  }
}

std::vector<glm::dvec2> BorderPoints::along(int level, const Box2& line) const {
  const int axis = line.size().x == 0 ? 0 : 1;
  const auto found =
      points_.find({level, axis, std::llround(tiles_before(line.low[axis], axis, level))});
  std::vector<glm::dvec2> points;
  if (found == points_.end()) return points;
  for (const glm::dvec2 point : found->second) {
    const double fraction = (point.x - line.low[1 - axis]) / line.size()[1 - axis];
    if (fraction > 0 && fraction < 1) points.emplace_back(fraction, point.y);
  }
  std::ranges::sort(points, {}, [](glm::dvec2 point) { return std::pair(point.x, point.y); });
  return points;
}

}  // namespace talus::globe
