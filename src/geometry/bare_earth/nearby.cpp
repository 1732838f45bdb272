#include "geometry/bare_earth/nearby.h"

#include <algorithm>

namespace talus::bare_earth {
namespace {

int squared_length(glm::ivec2 step) { return step.x * step.x + step.y * step.y; }

const std::vector<glm::ivec2>& steps_nearest_first() {
  static const std::vector<glm::ivec2> sorted = [] {
    std::vector<glm::ivec2> steps;
    SquareRange{{0, 0}, {1, 1}}.grown(search_radius).for_each([&](glm::ivec2 step) {
      if (step != glm::ivec2(0)) steps.push_back(step);
    });
    std::ranges::stable_sort(steps, {}, squared_length);
    return steps;
  }();
  return sorted;
}

}  // namespace

Neighbourhood::Neighbourhood(const LowPoints& points, int radius) : points_(points) {
  for (const glm::ivec2 step : steps_nearest_first()) {
    if (squared_length(step) > radius * radius) break;
    steps_.push_back(step.y * points.width() + step.x);
  }
}

Neighbours Neighbourhood::nearest(glm::ivec2 square, int count, const Marks& among,
                                  const Marks& wanted) const {
  // Which squares are marked is as good as random, so the search has no branch on it. A disc's
  // steps come in fours.
  std::array<size_t, Neighbours::capacity + 4> ranks;
  const uint8_t* mark = &at(among, square);
  int found = 0;
  for (size_t first = 0; first < steps_.size() && found < count; first += 4) {
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; ++i) {
      ranks[found] = first + i;
      found += mark[steps_[first + i]];
    }
  }

  const std::vector<glm::ivec2>& ways = steps_nearest_first();
  const LowPoint* centre = &at(points_, square);
  const glm::vec3 origin = centre->position();
  Neighbours neighbours;
  for (const size_t rank : std::span(ranks).first(std::min(found, count))) {
    if ((&at(wanted, square))[steps_[rank]] != 0)
      neighbours.add(centre[steps_[rank]].position() - origin + glm::vec3(ways[rank], 0));
  }
  return neighbours;
}

}  // namespace talus::bare_earth
