#include "sources/cloud/gap_finder.h"

#include <algorithm>

namespace talus {
namespace {

/// In steps. Water whose heights differ by more runs downhill, or is on two sides of a weir.
constexpr int stillness = 500;
/// A pool that reaches the outline is water only if one of so many of its cells has water points.
constexpr size_t most_cells_for_wet_one = 100;

template <class Test>
bool is_any_near(glm::ivec2 cell, int distance, Test test) {
  for (int y = -distance; y <= distance; ++y) {
    for (int x = -distance; x <= distance; ++x) {
      if (test(cell + glm::ivec2(x, y))) return true;
    }
  }
  return false;
}

bool share_square(glm::ivec2 a, glm::ivec2 b) {
  return (a >> GapFinder::square_shift) == (b >> GapFinder::square_shift);
}

std::optional<int32_t> level_if_still(std::vector<int32_t> heights) {
  std::ranges::sort(heights);
  const size_t outliers = heights.size() / 10;
  if (heights[heights.size() - 1 - outliers] - heights[outliers] > stillness) return std::nullopt;
  return heights[heights.size() / 2];
}

}  // namespace

template <class Find>
bool GapFinder::recall_or(Answer& answer, Find find) {
  if (answer == Answer::unknown) answer = find() ? Answer::yes : Answer::no;
  return answer == Answer::yes;
}

template <class Enters>
std::vector<glm::ivec2> GapFinder::flood(glm::ivec2 start, CellValues<uint32_t>& marks,
                                         Enters enters) {
  constexpr std::array<glm::ivec2, 4> steps{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};
  constexpr int last = (1 << square_shift) - 1;
  const LatticeRect window = LatticeRect{start & ~last, start | last}.grown(widest_);
  const uint32_t mark = marks[start] = ++floods_;
  std::vector<glm::ivec2> reached{start};
  for (size_t i = 0; i < reached.size(); ++i) {
    const glm::ivec2 from = reached[i];
    for (const glm::ivec2 step : steps) {
      const glm::ivec2 to = from + step;
      if (!window.contains({to, 0}) || marks[to] == mark || !enters(from, to)) continue;
      marks[to] = mark;
      reached.push_back(to);
    }
  }
  return reached;
}

bool GapFinder::is_between(glm::ivec2 cell) {
  return cover_.has_returns(cell) || recall_or(findings_[cell].is_between, [&] {
           return cover_.lies_between_returns(cell, widest_);
         });
}

// The notches of a straight outline lie between returns too, but water must not run along them.
bool GapFinder::is_inner_void(glm::ivec2 cell) {
  return !cover_.has_returns(cell) && recall_or(findings_[cell].is_inner, [&] {
    return is_between(cell) &&
           !is_any_near(cell, 1, [this](glm::ivec2 near) { return !is_between(near); });
  });
}

void GapFinder::trace_pool(glm::ivec2 start) {
  bool reaches_outline = false;
  const std::vector<glm::ivec2> cells =
      flood(start, pool_marks_, [&](glm::ivec2 from, glm::ivec2 to) {
        if (const std::optional<int32_t> height = cover_.water_height(to))
          return std::abs(*height - cover_.water_height(from).value_or(*height)) <= stillness;
        if (cover_.has_returns(to)) return false;
        reaches_outline = reaches_outline || !is_inner_void(to);
        return is_inner_void(to);
      });
  std::vector<int32_t> heights;
  for (const glm::ivec2 cell : cells) {
    if (const std::optional<int32_t> height = cover_.water_height(cell)) heights.push_back(*height);
    if (share_square(cell, start)) findings_[cell].pool = static_cast<uint32_t>(pools_.size());
  }
  Pool& pool = pools_.emplace_back();
  pool.is_water = !heights.empty() &&
                  (!reaches_outline || heights.size() * most_cells_for_wet_one >= cells.size());
  if (!heights.empty()) pool.level = level_if_still(std::move(heights));
}

GapFinder::Pool GapFinder::pool_of(glm::ivec2 cell) {
  if (!cover_.water_height(cell) && !is_inner_void(cell)) return {};
  if (findings_[cell].pool == 0) trace_pool(cell);
  return pools_[findings_[cell].pool];
}

std::optional<int32_t> GapFinder::water_level(glm::ivec2 cell) {
  const Pool pool = pool_of(cell);
  return pool.is_water || cover_.has_returns(cell) ? pool.level : std::nullopt;
}

bool GapFinder::has_any_vertex(const LatticeRect& cells) {
  if (cells.low == cells.high) return has_vertex(cells.low);
  return cover_.is_any_taken(cells) ||
         std::ranges::any_of(cover_.voids_in(cells),
                             [this](glm::ivec2 cell) { return water_level(cell).has_value(); });
}

// The outside does not leak in through the chance gaps between sparse points.
bool GapFinder::is_clear(glm::ivec2 cell) {
  return !cover_.has_returns(cell) && recall_or(findings_[cell].is_clear, [&] {
    return !is_any_near(cell, 1, [this](glm::ivec2 near) { return cover_.has_returns(near); }) &&
           !pool_of(cell).is_water;
  });
}

bool GapFinder::is_open(glm::ivec2 cell) {
  if (!is_clear(cell)) return false;
  if (!is_between(cell)) return true;
  return recall_or(findings_[cell].is_open, [&] {
    bool leads_out = false;
    const std::vector<glm::ivec2> cells = flood(cell, void_marks_, [&](glm::ivec2, glm::ivec2 to) {
      if (!is_clear(to)) return false;
      leads_out = leads_out || !is_between(to);
      return is_between(to);
    });
    for (const glm::ivec2 other : cells) {
      if (share_square(other, cell))
        findings_[other].is_open = leads_out ? Answer::yes : Answer::no;
    }
    return leads_out;
  });
}

bool GapFinder::is_near_outside(glm::ivec2 cell, int distance) {
  return is_any_near(cell, distance, [this](glm::ivec2 near) { return is_open(near); });
}

}  // namespace talus
