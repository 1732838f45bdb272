#include "geometry/bare_earth/patches.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "talus/core/box.h"

namespace talus::bare_earth {

void SmoothPatches::join(const SquareLink& link) {
  const std::span<int> earlier = numbers_.values();
  const auto first_of = [&](glm::ivec2 square) {
    int i = square.y * numbers_.width() + square.x;
    while (earlier[i] != i) i = earlier[i] = earlier[earlier[i]];
    return i;
  };
  const int a = first_of(link.high);
  const int b = first_of(link.low);
  earlier[std::max(a, b)] = std::min(a, b);
}

void SmoothPatches::number(const Grid<float>& heights) {
  const std::span<const int> earlier = numbers_.values();
  for (int y = 0, i = 0; y < heights.height(); ++y) {
    for (int x = 0; x < heights.width(); ++x, ++i) {
      if (heights(x, y) == no_height) {
        numbers_(x, y) = -1;
        continue;
      }
      const bool is_first = earlier[i] == i;
      numbers_(x, y) = is_first ? static_cast<int>(patches_.size()) : earlier[earlier[i]];
      if (is_first) patches_.emplace_back();
      Patch& patch = patches_[numbers_(x, y)];
      patch.range.add({{x, y}, {x + 1, y + 1}});
      ++patch.squares;
    }
  }
}

bool SmoothPatches::is_rectangle(int patch) const {
  // Each row counts from its first square to its last, so what stands on the patch counts too.
  const SquareRange& range = patches_[patch].range;
  std::vector<glm::dvec2> ends;
  int area = 0;
  for (int y = range.low.y; y < range.end.y; ++y) {
    SquareRange row;
    for (int x = range.low.x; x < range.end.x; ++x) {
      if (numbers_(x, y) == patch) row.add({{x, y}, {x + 1, y + 1}});
    }
    if (row.empty()) continue;
    ends.insert(ends.end(), {glm::dvec2(row.low), glm::dvec2(row.end - 1)});
    area += row.size().x;
  }
  // A disc fills 0.79 of its square.
  constexpr double least_fill = 0.86;
  constexpr int ways = 64;
  for (int i = -ways; i < ways; ++i) {
    const glm::dvec2 way = glm::normalize(glm::dvec2(ways, i));
    Box2 box;
    for (const glm::dvec2 end : ends)
      box.add(glm::dvec2(glm::dot(end, way), end.y * way.x - end.x * way.y));
    if (area > least_fill * (box.size().x + 0.5) * (box.size().y + 0.5)) return true;
  }
  return false;
}

}  // namespace talus::bare_earth
