#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <numeric>
#include <vector>

#include "geometry/bare_earth/square_range.h"
#include "talus/core/grid.h"

namespace talus::bare_earth {

/// Two squares with heights that follow each other along a row or a column.
struct SquareLink {
  glm::ivec2 high;
  glm::ivec2 low;
  float drop;
  int length;
};

/// Calls `visit` with each link of at most `longest` squares. An infinite height is none.
template <class Visit>
void for_each_link(const Grid<float>& heights, int longest, const Visit& visit) {
  std::vector<int> last_in_column(heights.width(), -longest - 1);
  for (int y = 0; y < heights.height(); ++y) {
    int last_in_row = -longest - 1;
    for (int x = 0; x < heights.width(); ++x) {
      if (heights(x, y) == no_height) continue;
      const auto link = [&](glm::ivec2 other, int length) {
        if (length > longest) return;
        const float drop = heights(x, y) - heights(other.x, other.y);
        visit(drop > 0 ? SquareLink{{x, y}, other, drop, length}
                       : SquareLink{other, {x, y}, -drop, length});
      };
      link({last_in_row, y}, x - last_in_row);
      link({x, last_in_column[x]}, y - last_in_column[x]);
      last_in_row = x;
      last_in_column[x] = y;
    }
  }
}

/// The squares of a grid, joined into patches with no step in them.
class SmoothPatches {
 public:
  struct Patch {
    SquareRange range;
    int squares = 0;

    [[nodiscard]] int width() const {
      return glm::max(range.end.x - range.low.x, range.end.y - range.low.y);
    }
  };

  /// `joins` is asked about each link of at most `longest` squares.
  template <class Joins>
  SmoothPatches(const Grid<float>& heights, int longest, const Joins& joins)
      : numbers_(heights.width(), heights.height()) {
    std::iota(numbers_.values().begin(), numbers_.values().end(), 0);
    for_each_link(heights, longest, [&](const SquareLink& link) {
      if (joins(link)) join(link);
    });
    number(heights);
  }

  /// The patch of a square, or -1 if it has no height.
  [[nodiscard]] int number_at(glm::ivec2 square) const { return numbers_(square.x, square.y); }
  [[nodiscard]] const Patch& operator[](int number) const { return patches_[number]; }
  [[nodiscard]] size_t size() const { return patches_.size(); }
  /// Whether a patch nearly fills a rectangle, at any angle.
  [[nodiscard]] bool is_rectangle(int patch) const;

 private:
  void join(const SquareLink& link);
  void number(const Grid<float>& heights);

  /// Until they are numbered, squares point to an earlier one of their patch.
  Grid<int> numbers_;
  std::vector<Patch> patches_;
};

}  // namespace talus::bare_earth
