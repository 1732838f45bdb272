#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <limits>

namespace talus::bare_earth {

/// The height of a square that holds no point.
inline constexpr float no_height = std::numeric_limits<float>::infinity();

/// The squares of a grid from `low` up to `end`. It starts empty and grows by `add`.
struct SquareRange {
  glm::ivec2 low{1 << 20};
  glm::ivec2 end{-(1 << 20)};

  [[nodiscard]] bool empty() const { return low.x >= end.x || low.y >= end.y; }
  [[nodiscard]] glm::ivec2 size() const { return end - low; }
  [[nodiscard]] bool contains(glm::ivec2 square) const {
    return square.x >= low.x && square.y >= low.y && square.x < end.x && square.y < end.y;
  }
  [[nodiscard]] SquareRange grown(int margin) const { return {low - margin, end + margin}; }
  [[nodiscard]] SquareRange moved(glm::ivec2 step) const { return {low + step, end + step}; }
  [[nodiscard]] SquareRange within(const SquareRange& other) const {
    return {glm::max(low, other.low), glm::min(end, other.end)};
  }

  void add(const SquareRange& other) {
    low = glm::min(low, other.low);
    end = glm::max(end, other.end);
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int y = low.y; y < end.y; ++y) {
      for (int x = low.x; x < end.x; ++x) visit(glm::ivec2(x, y));
    }
  }
};

template <class Values>
[[nodiscard]] SquareRange range_of(const Values& grid) {
  return {{0, 0}, {grid.width(), grid.height()}};
}

template <class Values>
[[nodiscard]] auto& at(Values& grid, glm::ivec2 square) {
  return grid(square.x, square.y);
}

}  // namespace talus::bare_earth
