#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>

#include "talus/core/grid.h"

namespace talus {

/// An inclusive rectangle of quads, samples or tiles. It starts empty.
struct GridSpan {
  glm::ivec2 first{0};
  glm::ivec2 last{-1};

  [[nodiscard]] bool empty() const { return last.x < first.x || last.y < first.y; }
  [[nodiscard]] glm::ivec2 size() const { return empty() ? glm::ivec2(0) : last - first + 1; }
  [[nodiscard]] bool holds(glm::ivec2 at) const {
    return at.x >= first.x && at.x <= last.x && at.y >= first.y && at.y <= last.y;
  }
  [[nodiscard]] bool holds(const GridSpan& other) const {
    return holds(other.first) && holds(other.last);
  }
  [[nodiscard]] GridSpan within(const GridSpan& other) const {
    return {glm::max(first, other.first), glm::min(last, other.last)};
  }
  [[nodiscard]] GridSpan grown(int margin) const {
    return empty() ? *this : GridSpan{first - margin, last + margin};
  }
  [[nodiscard]] GridSpan moved(glm::ivec2 by) const { return {first + by, last + by}; }

  void add(glm::ivec2 at) { add(GridSpan{at, at}); }
  void add(const GridSpan& other) {
    if (other.empty()) return;
    *this = empty() ? other : GridSpan{glm::min(first, other.first), glm::max(last, other.last)};
  }

  template <class Visit>
  void each(const Visit& visit) const {
    for (int y = first.y; y <= last.y; ++y) {
      for (int x = first.x; x <= last.x; ++x) visit(glm::ivec2(x, y));
    }
  }
};

/// A value for each place in a span.
template <class T>
struct SpanGrid {
  GridSpan span;
  Grid<T> values;

  explicit SpanGrid(const GridSpan& over) : span(over), values(over.size().x, over.size().y) {}

  [[nodiscard]] T& operator[](glm::ivec2 at) {
    return values(at.x - span.first.x, at.y - span.first.y);
  }
  [[nodiscard]] const T& operator[](glm::ivec2 at) const {
    return values(at.x - span.first.x, at.y - span.first.y);
  }
};

}  // namespace talus
