#include "geometry/bare_earth/patches.h"

#include <algorithm>
#include <numeric>

namespace talus::bare_earth {

SmoothPatches::SmoothPatches(const Grid<float>& heights, int longest, float step, float slope)
    : numbers_(heights.width(), heights.height()) {
  // Until they are numbered, squares point to an earlier one of their patch.
  const std::span<int> earlier = numbers_.values();
  std::iota(earlier.begin(), earlier.end(), 0);
  const auto first_of = [&](glm::ivec2 square) {
    int i = square.y * heights.width() + square.x;
    while (earlier[i] != i) i = earlier[i] = earlier[earlier[i]];
    return i;
  };
  for_each_link(heights, longest, [&](const SquareLink& link) {
    if (link.drop >= step + slope * link.length) return;
    const int a = first_of(link.high);
    const int b = first_of(link.low);
    earlier[std::max(a, b)] = std::min(a, b);
  });

  for (int y = 0, i = 0; y < heights.height(); ++y) {
    for (int x = 0; x < heights.width(); ++x, ++i) {
      if (heights(x, y) == no_height) continue;
      const bool is_first = earlier[i] == i;
      numbers_(x, y) = is_first ? static_cast<int>(patches_.size()) : earlier[earlier[i]];
      if (is_first) patches_.emplace_back();
      Patch& patch = patches_[numbers_(x, y)];
      patch.range.add({{x, y}, {x + 1, y + 1}});
      ++patch.squares;
    }
  }
}

}  // namespace talus::bare_earth
