#include "geometry/pixel_shapes.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vector_relational.hpp>

namespace talus {
namespace {

/// A run of void pixels in one row. Runs that touch are joined into trees.
struct VoidRun {
  int y = 0;
  int first = 0;
  int last = 0;
  size_t parent = 0;
  /// In a root: the bounds of the whole void.
  glm::ivec2 low{0};
  glm::ivec2 high{0};
};

VoidRun& root_of(std::vector<VoidRun>& runs, size_t run) {
  while (runs[run].parent != run) run = runs[run].parent = runs[runs[run].parent].parent;
  return runs[run];
}

std::vector<VoidRun> joined_void_runs(const Grid<float>& heights) {
  const auto is_void = [](float height) { return std::isnan(height); };
  std::vector<VoidRun> runs;
  size_t below = 0;
  for (int y = 0; y < heights.height(); ++y) {
    const std::span<const float> row = heights.row(y);
    const size_t end_below = runs.size();
    for (auto start = std::ranges::find_if(row, is_void); start != row.end();) {
      const auto end = std::find_if_not(start, row.end(), is_void);
      const auto first = static_cast<int>(start - row.begin());
      const auto last = static_cast<int>(end - row.begin()) - 1;
      const size_t own = runs.size();
      runs.push_back({y, first, last, own, {first, y}, {last, y}});
      while (below < end_below && runs[below].last < first) ++below;
      for (size_t other = below; other < end_below && runs[other].first <= last; ++other) {
        VoidRun& root = root_of(runs, other);
        runs[own].low = glm::min(runs[own].low, root.low);
        runs[own].high = glm::max(runs[own].high, root.high);
        root.parent = own;
      }
      start = std::find_if(end, row.end(), is_void);
    }
    below = end_below;
  }
  return runs;
}

}  // namespace

Grid<float> fade_from_voids(const Grid<float>& heights, int width) {
  // A chamfer distance, in thirds of a pixel.
  Grid<int> thirds(heights.width() + 2, heights.height() + 2, 3 * width);
  for (const int step : {1, -1}) {
    for (int j = 1; j <= heights.height(); ++j) {
      for (int i = 1; i <= heights.width(); ++i) {
        const int x = step > 0 ? i : heights.width() + 1 - i;
        const int y = step > 0 ? j : heights.height() + 1 - j;
        thirds(x, y) =
            std::isnan(heights(x - 1, y - 1))
                ? 0
                : std::min({thirds(x, y), thirds(x - step, y) + 3, thirds(x, y - step) + 3,
                            thirds(x - 1, y - step) + 4, thirds(x + 1, y - step) + 4});
      }
    }
  }
  Grid<float> fade(heights.width(), heights.height());
  for (int y = 0; y < fade.height(); ++y) {
    for (int x = 0; x < fade.width(); ++x) {
      fade(x, y) = glm::smoothstep(0.0F, 3.0F * static_cast<float>(width),
                                   static_cast<float>(thirds(x + 1, y + 1)));
    }
  }
  return fade;
}

Grid<uint8_t> small_voids(const Grid<float>& heights, int fill_distance, glm::ivec2 corner,
                          glm::ivec2 size) {
  const int widest = std::min(64, fill_distance);
  const glm::ivec2 last(heights.width() - 1, heights.height() - 1);
  Grid<uint8_t> small(size.x, size.y);
  std::vector<VoidRun> runs = joined_void_runs(heights);
  for (size_t i = 0; i < runs.size(); ++i) {
    const VoidRun& whole = root_of(runs, i);
    const glm::ivec2 across = whole.high - whole.low + 1;
    const int y = runs[i].y - corner.y;
    if (y < 0 || y >= size.y || std::max(across.x, across.y) >= widest ||
        std::min(whole.low.x, whole.low.y) == 0 || glm::any(glm::equal(whole.high, last))) {
      continue;
    }
    const int end = std::min(runs[i].last - corner.x + 1, size.x);
    for (int x = std::max(runs[i].first - corner.x, 0); x < end; ++x) small(x, y) = 1;
  }
  return small;
}

std::vector<glm::ivec2> edges_of_flats(const Grid<float>& heights) {
  std::vector<glm::ivec2> pixels;
  for (int y = 1; y + 1 < heights.height(); ++y) {
    for (int x = 1; x + 1 < heights.width(); ++x) {
      const auto equal = [&](int east, int north) {
        return static_cast<int>(heights(x + east, y + north) == heights(x, y));
      };
      const int beside = equal(-1, 0) + equal(1, 0) + equal(0, -1) + equal(0, 1);
      if (beside > 0 && beside + equal(-1, -1) + equal(1, -1) + equal(-1, 1) + equal(1, 1) < 8)
        pixels.emplace_back(x, y);
    }
  }
  return pixels;
}

}  // namespace talus
