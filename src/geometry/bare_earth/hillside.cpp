#include "geometry/bare_earth/hillside.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "geometry/bare_earth/local_plane.h"

namespace talus::bare_earth {
namespace {

/// In coarse squares: how far a hillside reaches, and how far in a thin cloud.
constexpr int hillside_radius = 3;
constexpr int thin_radius = 7;
/// About the metres that a window widens by at a time.
constexpr float usual_widening = 3;

int count_heights(const Grid<float>& heights, const SquareRange& range) {
  int count = 0;
  range.for_each(
      [&](glm::ivec2 square) { count += static_cast<int>(at(heights, square) != no_height); });
  return count;
}

/// The rises along `way` between the squares of `range`.
void list_rises(const Grid<float>& heights, const SquareRange& range, glm::ivec2 way,
                std::vector<float>& rises) {
  rises.clear();
  SquareRange{range.low, range.end - way}.for_each([&](glm::ivec2 square) {
    const float from = at(heights, square);
    const float to = at(heights, square + way);
    if (from != no_height && to != no_height) rises.push_back(to - from);
  });
}

/// A window falls from one point of a thin cloud to the next all at once, so the slope is raised
/// by their spacing.
glm::vec2 gradient_in_thin_cloud(const Grid<float>& heights, const SquareRange& range) {
  // In this unit all the points are near, and count about the same.
  constexpr float unit = 32;
  const int count = count_heights(heights, range);
  if (count < 3) return glm::vec2(0);
  const int stride = (count - 1) / Neighbours::capacity + 1;
  Neighbours points;
  int seen = 0;
  range.for_each([&](glm::ivec2 square) {
    if (at(heights, square) == no_height || seen++ % stride != 0) return;
    const glm::vec2 place = glm::vec2(2 * square + 1 - range.low - range.end) / 2.0F;
    points.add(glm::vec3(place * float{PointBlock::coarse_step}, at(heights, square)) / unit);
  });
  const float spacing =
      range.size().x * PointBlock::coarse_step / std::sqrt(static_cast<float>(count));
  return fit_plane(points).gradient * spacing / usual_widening;
}

glm::vec2 gradient_around(const Grid<float>& heights, const SquareRange& middle,
                          std::vector<float>& rises) {
  const SquareRange range = middle.grown(hillside_radius);
  const int count = count_heights(heights, range);
  if (count == 0) return glm::vec2(0);
  glm::vec2 median(0);
  bool is_thin = true;
  for (const int axis : {0, 1}) {
    list_rises(heights, range, {1 - axis, axis}, rises);
    // Even at the corner of a full cloud, most squares have a next one.
    is_thin = is_thin && 2 * std::ssize(rises) <= count;
    if (rises.size() < 5) continue;
    const auto half = rises.begin() + std::ssize(rises) / 2;
    std::ranges::nth_element(rises, half);
    median[axis] = *half;
  }
  if (is_thin) return gradient_in_thin_cloud(heights, middle.grown(thin_radius));
  return median / float{PointBlock::coarse_step};
}

}  // namespace

Grid<glm::vec2> hillside_gradients(const BlockWindow& blocks, const SquareRange& range) {
  // One slope serves two coarse squares each way.
  constexpr int side = 2 * PointBlock::coarse_step;
  const SquareRange groups{range.low / side, (range.end + side - 1) / side};
  const SquareRange coarse = SquareRange{groups.low * 2, groups.end * 2}.grown(thin_radius);
  const Grid<float> heights = coarse_heights(blocks, coarse);
  Grid<glm::vec2> gradients(range.size().x, range.size().y, glm::vec2(0));
  std::vector<float> rises;
  groups.for_each([&](glm::ivec2 group) {
    const glm::vec2 gradient =
        gradient_around(heights, SquareRange{group * 2, group * 2 + 2}.moved(-coarse.low), rises);
    SquareRange{group * side, (group + 1) * side}.within(range).for_each(
        [&](glm::ivec2 square) { at(gradients, square - range.low) = gradient; });
  });
  return gradients;
}

}  // namespace talus::bare_earth
