#include "geometry/bare_earth/hillside.h"

#include <algorithm>
#include <glm/geometric.hpp>
#include <vector>

namespace talus::bare_earth {
namespace {

/// In coarse squares.
constexpr int hillside_radius = 3;

/// The median of the rises along `way` between the squares of `range`.
float median_rise(const Grid<float>& heights, const SquareRange& range, glm::ivec2 way,
                  std::vector<float>& rises) {
  rises.clear();
  SquareRange{range.low, range.end - way}.for_each([&](glm::ivec2 square) {
    const float from = at(heights, square);
    const float to = at(heights, square + way);
    if (from != no_height && to != no_height) rises.push_back(to - from);
  });
  if (rises.size() < 5) return 0;
  const auto middle = rises.begin() + std::ssize(rises) / 2;
  std::ranges::nth_element(rises, middle);
  return *middle;
}

}  // namespace

Grid<float> hillside_slopes(const BlockWindow& blocks, const SquareRange& range) {
  // One slope serves two coarse squares each way.
  constexpr int side = 2 * PointBlock::coarse_step;
  const SquareRange groups{range.low / side, (range.end + side - 1) / side};
  const SquareRange coarse = SquareRange{groups.low * 2, groups.end * 2}.grown(hillside_radius);
  const Grid<float> heights = coarse_heights(blocks, coarse);
  Grid<float> slopes(range.size().x, range.size().y);
  std::vector<float> rises;
  groups.for_each([&](glm::ivec2 group) {
    const SquareRange around =
        SquareRange{group * 2, group * 2 + 2}.grown(hillside_radius).moved(-coarse.low);
    const glm::vec2 rise(median_rise(heights, around, {1, 0}, rises),
                         median_rise(heights, around, {0, 1}, rises));
    const float slope = glm::length(rise) / PointBlock::coarse_step;
    SquareRange{group * side, (group + 1) * side}.within(range).for_each(
        [&](glm::ivec2 square) { at(slopes, square - range.low) = slope; });
  });
  return slopes;
}

}  // namespace talus::bare_earth
