#include "geometry/bare_earth/blocks.h"

#include <algorithm>

#include "geometry/bare_earth/nearby.h"

namespace talus::bare_earth {
namespace {

/// Calls `visit` with each block that has points in `range`, its corner, and where they are.
template <class Visit>
void for_each_block_in(const BlockWindow& blocks, const SquareRange& range, const Visit& visit) {
  for (int y = 0; y < blocks.height(); ++y) {
    for (int x = 0; x < blocks.width(); ++x) {
      const PointBlock& block = *blocks(x, y);
      const glm::ivec2 corner = glm::ivec2(x, y) * PointBlock::side;
      const SquareRange part = range.within({corner + block.low, corner + block.end});
      if (!part.empty()) visit(block, corner, part);
    }
  }
}

}  // namespace

PointBlock::PointBlock(const BareEarth::Points& cloud, glm::ivec2 corner)
    : points(read_low_points(cloud, corner, side)),
      coarse(points.width() / coarse_step, points.height() / coarse_step, LowPoint::none) {
  for_each_point(points, [&](glm::ivec2 square) {
    low = glm::min(low, square);
    end = glm::max(end, square + 1);
    float& lowest = coarse(square.x / coarse_step, square.y / coarse_step);
    lowest = std::min(lowest, points(square.x, square.y).z);
  });
}

SquareRange occupied_part(const BlockWindow& blocks, const SquareRange& range) {
  SquareRange occupied{range.end, range.low};
  for_each_block_in(blocks, range, [&](const PointBlock&, glm::ivec2, const SquareRange& part) {
    occupied = {glm::min(occupied.low, part.low), glm::max(occupied.end, part.end)};
  });
  return occupied;
}

LowPoints points_of(const BlockWindow& blocks, const SquareRange& range, int border) {
  const SquareRange all = range.grown(border);
  LowPoints points(all.end.x - all.low.x, all.end.y - all.low.y);
  for_each_block_in(
      blocks, range, [&](const PointBlock& block, glm::ivec2 corner, const SquareRange& part) {
        for (int y = part.low.y; y < part.end.y; ++y) {
          std::copy_n(&block.points(part.low.x - corner.x, y - corner.y), part.end.x - part.low.x,
                      &points(part.low.x - all.low.x, y - all.low.y));
        }
      });
  return points;
}

}  // namespace talus::bare_earth
