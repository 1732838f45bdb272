#include "geometry/bare_earth/blocks.h"

#include <algorithm>

#include "geometry/bare_earth/lowest_few.h"

namespace talus::bare_earth {
namespace {

/// Copies what lies in `range` from a grid at one corner to a grid at another.
template <class T>
void copy_range(const Grid<T>& from, glm::ivec2 from_corner, Grid<T>& to, glm::ivec2 to_corner,
                const SquareRange& range) {
  const SquareRange part = range.within(range_of(from).moved(from_corner));
  if (part.empty()) return;
  for (glm::ivec2 start = part.low; start.y < part.end.y; ++start.y)
    std::copy_n(&at(from, start - from_corner), part.size().x, &at(to, start - to_corner));
}

}  // namespace

PointBlock::PointBlock(const BareEarth::Points& cloud, glm::ivec2 corner)
    : points(read_low_points(cloud, corner, side)),
      coarse(points.width() / coarse_step, points.height() / coarse_step, no_height) {
  constexpr float thickest_layer = 2.5F;
  // Among fewer points, a low one is as likely to be ground in the shadow of a roof or a tree.
  constexpr int least_squares = 12;
  range_of(coarse).for_each([&](glm::ivec2 place) {
    LowestFew few;
    SquareRange{place * coarse_step, (place + 1) * coarse_step}.for_each([&](glm::ivec2 square) {
      if (!at(points, square).present()) return;
      occupied.add({square, square + 1});
      few.add(at(points, square));
    });
    at(coarse, place) =
        few.height(few.count() >= least_squares ? few.rank_of_layer(thickest_layer) : 0);
  });
}

SquareRange occupied_part(const BlockWindow& blocks, const SquareRange& range) {
  SquareRange occupied;
  range_of(blocks).for_each([&](glm::ivec2 place) {
    const SquareRange part =
        range.within(at(blocks, place)->occupied.moved(place * PointBlock::side));
    if (!part.empty()) occupied.add(part);
  });
  return occupied;
}

LowPoints points_of(const BlockWindow& blocks, const SquareRange& range, int border) {
  const SquareRange all = range.grown(border);
  LowPoints points(all.size().x, all.size().y);
  range_of(blocks).for_each([&](glm::ivec2 place) {
    copy_range(at(blocks, place)->points, place * PointBlock::side, points, all.low, range);
  });
  return points;
}

Grid<float> coarse_heights(const BlockWindow& blocks, const SquareRange& range) {
  constexpr int side = PointBlock::side / PointBlock::coarse_step;
  Grid<float> heights(range.size().x, range.size().y, no_height);
  range_of(blocks).for_each([&](glm::ivec2 place) {
    copy_range(at(blocks, place)->coarse, place * side, heights, range.low, range);
  });
  return heights;
}

}  // namespace talus::bare_earth
