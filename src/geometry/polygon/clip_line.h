#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

/// The shares of the way from `a` to `b` at which it enters and leaves the box, if it does.
[[nodiscard]] inline std::optional<glm::dvec2> shares_in_box(glm::dvec2 a, glm::dvec2 b,
                                                             const Box2& box) {
  glm::dvec2 shares(0, 1);
  for (const int axis : {0, 1}) {
    const double step = b[axis] - a[axis];
    if (step == 0) {
      if (a[axis] < box.low[axis] || a[axis] > box.high[axis]) return std::nullopt;
      continue;
    }
    const auto [enter, leave] =
        std::minmax({(box.low[axis] - a[axis]) / step, (box.high[axis] - a[axis]) / step});
    shares = {std::max(shares.x, enter), std::min(shares.y, leave)};
  }
  return shares.x < shares.y ? std::optional(shares) : std::nullopt;
}

/// The parts of a line that lie inside a box in plan, in order. Any heights are interpolated.
template <class Point>
[[nodiscard]] std::vector<std::vector<Point>> clip_line(std::span<const Point> line,
                                                        const Box2& box) {
  std::vector<std::vector<Point>> parts;
  bool goes_on = false;
  for (size_t i = 1; i < line.size(); ++i) {
    const Point& a = line[i - 1];
    const Point& b = line[i];
    const std::optional<glm::dvec2> shares = shares_in_box(a, b, box);
    if (shares) {
      if (!goes_on) parts.push_back({a + (b - a) * shares->x});
      parts.back().push_back(shares->y == 1 ? b : a + (b - a) * shares->y);
    }
    goes_on = shares && shares->y == 1;
  }
  return parts;
}

}  // namespace talus
