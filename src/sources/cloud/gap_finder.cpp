#include "sources/cloud/gap_finder.h"

#include <algorithm>

namespace talus {
namespace {

/// In steps. Water whose heights differ by more runs downhill, or is on two sides of a weir.
constexpr int stillness = 500;
/// The same for two cells of which one has ground too, as a dike between two ponds has.
constexpr int stillness_across_ground = 150;
/// Half the width of the narrowest bay, in steps.
constexpr int least_clearance = 4000;

/// What tracing a pool has found.
struct PoolEvidence {
  size_t cells = 0;
  /// Of its wet cells.
  std::vector<int32_t> heights;
  /// Of the ground beside its empty cells, and how often that is a point on its own.
  std::vector<int32_t> shore;
  size_t lone_ground = 0;
  bool reaches_outline = false;
};

/// A puddle may touch the place of a removed building, a missing tile, or the empty cells between
/// sparse points. So the fewer water points there are, the more the shore must look like one.
bool are_empty_cells_water(PoolEvidence& found, std::optional<int32_t> level) {
  if (found.heights.empty()) return false;
  if (found.lone_ground > 20 && 100 * found.lone_ground > found.cells) return false;
  const double wet_share =
      static_cast<double>(found.heights.size()) / static_cast<double>(found.cells);
  if (wet_share >= 0.25) return true;
  if (wet_share < 0.01 && found.reaches_outline) return false;
  if (!level || found.shore.empty()) return wet_share >= 0.01;
  std::ranges::sort(found.shore);
  const int highest_bank = wet_share >= 0.01 ? 6000 : 2000;
  return found.shore[found.shore.size() / 10] >= *level - stillness &&
         found.shore[found.shore.size() / 2] <= *level + highest_bank;
}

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

std::optional<int32_t> level_if_still(std::span<int32_t> heights) {
  std::ranges::sort(heights);
  const size_t outliers = heights.size() / 10;
  if (heights[heights.size() - 1 - outliers] - heights[outliers] > stillness) return std::nullopt;
  return heights[heights.size() / 2];
}

}  // namespace

GapFinder::GapFinder(CoverView& cover, int widest)
    : cover_(cover),
      widest_(widest),
      clearance_(((least_clearance - 1) >> cover.map().cell_shift()) + 1) {}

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

bool GapFinder::share_water(glm::ivec2 a, glm::ivec2 b) {
  const std::optional<int32_t> first = cover_.water_height(a);
  const std::optional<int32_t> second = cover_.water_height(b);
  if (!first || !second) return true;
  const bool has_ground = cover_.ground_height(a) || cover_.ground_height(b);
  return std::abs(*first - *second) <= (has_ground ? stillness_across_ground : stillness);
}

bool GapFinder::is_lone_ground(glm::ivec2 cell) {
  return !is_any_near(cell, 1,
                      [&](glm::ivec2 near) { return near != cell && cover_.has_returns(near); });
}

void GapFinder::trace_pool(glm::ivec2 start) {
  PoolEvidence found;
  const std::vector<glm::ivec2> cells =
      flood(start, pool_marks_, [&](glm::ivec2 from, glm::ivec2 to) {
        if (cover_.water_height(to)) return share_water(from, to);
        if (!cover_.has_returns(to)) {
          found.reaches_outline = found.reaches_outline || !is_inner_void(to);
          return is_inner_void(to);
        }
        if (const std::optional<int32_t> height = cover_.ground_height(to);
            height && !cover_.has_returns(from)) {
          found.shore.push_back(*height);
          found.lone_ground += to.x > from.x && is_lone_ground(to) ? 1 : 0;
        }
        return false;
      });
  found.cells = cells.size();
  for (const glm::ivec2 cell : cells) {
    if (const std::optional<int32_t> height = cover_.water_height(cell))
      found.heights.push_back(*height);
    if (share_square(cell, start)) findings_[cell].pool = static_cast<uint32_t>(pools_.size());
  }
  Pool& pool = pools_.emplace_back();
  // A cell on its own may hold water from both sides of a dike.
  if (!found.heights.empty() && (cells.size() > 1 || !cover_.ground_height(start)))
    pool.level = level_if_still(found.heights);
  pool.is_water = are_empty_cells_water(found, pool.level);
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

std::vector<glm::ivec2> GapFinder::empty_water_in(const LatticeRect& cells) {
  std::vector<glm::ivec2> voids = cover_.enclosed_voids_in(cells, widest_);
  std::erase_if(voids, [this](glm::ivec2 cell) { return !water_level(cell); });
  return voids;
}

bool GapFinder::has_any_vertex(const LatticeRect& cells) {
  return cover_.is_any_taken(cells) ||
         std::ranges::any_of(cover_.enclosed_voids_in(cells, widest_),
                             [this](glm::ivec2 cell) { return water_level(cell).has_value(); });
}

// The outside does not leak in through the chance gaps between sparse points.
bool GapFinder::is_clear(glm::ivec2 cell) {
  return !cover_.has_returns(cell) && recall_or(findings_[cell].is_clear, [&] {
    return !cover_.has_any_returns(LatticeRect{cell, cell}.grown(clearance_)) &&
           !pool_of(cell).is_water;
  });
}

// Among sparse points, one row of cells may well miss them all, so this looks along wider bands.
bool GapFinder::is_hemmed_in(glm::ivec2 cell) {
  if (is_between(cell)) return true;
  if (!cover_.extent().contains({cell, 0})) return false;
  return recall_or(findings_[cell].is_hemmed_in, [&] {
    const auto has_returns_towards = [&](int axis, int step) {
      LatticeRect band = LatticeRect{cell, cell}.grown(clearance_);
      band.low[axis] =
          std::max(cell[axis] - (step < 0 ? widest_ / 2 : 0), cover_.extent().low[axis] - 1);
      band.high[axis] =
          std::min(cell[axis] + (step > 0 ? widest_ / 2 : 0), cover_.extent().high[axis] + 1);
      return cover_.has_any_returns(band);
    };
    return (has_returns_towards(0, -1) && has_returns_towards(0, 1)) ||
           (has_returns_towards(1, -1) && has_returns_towards(1, 1));
  });
}

bool GapFinder::is_open(glm::ivec2 cell) {
  if (!is_clear(cell)) return false;
  if (!is_hemmed_in(cell)) return true;
  return recall_or(findings_[cell].is_open, [&] {
    bool leads_out = false;
    const std::vector<glm::ivec2> cells = flood(cell, void_marks_, [&](glm::ivec2, glm::ivec2 to) {
      if (!is_clear(to)) return false;
      leads_out = leads_out || !is_hemmed_in(to);
      return is_hemmed_in(to);
    });
    for (const glm::ivec2 other : cells) {
      if (share_square(other, cell))
        findings_[other].is_open = leads_out ? Answer::yes : Answer::no;
    }
    return leads_out;
  });
}

bool GapFinder::is_near_outside(glm::ivec2 cell) {
  return recall_or(findings_[cell].is_near_outside, [&] {
    return is_any_near(cell, clearance_ + 1, [this](glm::ivec2 near) { return is_open(near); });
  });
}

}  // namespace talus
