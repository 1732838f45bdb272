// An empty circle whose radius is more than the diagonal of a square holds the whole square that
// its centre lies in. It can be shrunk towards any point in it or on it, and stays empty. So
// wherever such a circle reaches, there is an empty square within two squares, at that size and at
// every smaller one. The search below follows that from squares of one cell upwards.

#include "sources/cloud/ground_circles.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <glm/geometric.hpp>
#include <numbers>

namespace talus {
namespace {

/// The radii that squares of one size answer for, in their sides, with room for rounding.
constexpr double least_radius = std::numbers::sqrt2 * 1.01;
constexpr double most_radius = 2 * least_radius;

class RimSearch {
 public:
  RimSearch(const LatticeRect& known, const CircleLimits& limits, GapFinder& gaps)
      : known_(known), limits_(limits), gaps_(gaps) {}

  void search_from(const LatticeRect& seed) {
    for (int level = 0; least_radius * side_at(level) < limits_.widest; ++level) {
      if (!search_level({seed.low >> level, seed.high >> level}, level)) break;
    }
  }

  std::vector<glm::ivec2> found;

 private:
  struct Square {
    bool is_judged = false;
    bool is_empty = false;
    bool is_centre = false;
    bool is_searched = false;
  };

  [[nodiscard]] double side_at(int level) const {
    return std::ldexp(1.0, gaps_.cover().map().cell_shift() + level);
  }
  [[nodiscard]] static LatticeRect cells_in(glm::ivec2 place, int level) {
    return {place * (1 << level), (place + 1) * (1 << level) - 1};
  }
  [[nodiscard]] bool is_known(const LatticeRect& cells) const {
    return known_.contains({cells.low, 0}) && known_.contains({cells.high, 0});
  }
  [[nodiscard]] Square& square(glm::ivec2 place, int level) {
    if (std::ssize(squares_) <= level) squares_.resize(level + 1);
    return squares_[level][place];
  }

  [[nodiscard]] bool is_empty(glm::ivec2 place, int level) {
    Square& own = square(place, level);
    if (!std::exchange(own.is_judged, true))
      own.is_empty = !gaps_.has_any_vertex(cells_in(place, level));
    return own.is_empty;
  }

  [[nodiscard]] bool is_near_empty(glm::ivec2 place, int level) {
    for (int i = 0; i < 25; ++i) {
      if (is_empty(place + glm::ivec2(i % 5 - 2, i / 5 - 2), level)) return true;
    }
    return false;
  }

  /// False if no larger circle can reach beyond the known cells from the seed.
  bool search_level(const LatticeRect& seed, int level) {
    const bool may_be_off_centre = least_radius * side_at(level) < limits_.off_centre;
    // A circle that leaves the seed crosses its side, so nothing deep inside matters.
    const LatticeRect inside = seed.grown(-narrow_margin - 1);
    const LatticeRect near = seed.grown(2);
    const LatticeRect reach = seed.grown(narrow_margin);
    bool may_be_larger = false;
    for (int y = reach.low.y; y <= reach.high.y; ++y) {
      for (int x = reach.low.x; x <= reach.high.x; ++x) {
        const glm::ivec3 place(x, y, 0);
        if (inside.contains(place)) {
          x = inside.high.x;
          continue;
        }
        if (!may_be_off_centre && !cells_in(place, level).intersects(gaps_.cover().extent())) {
          gaps_.cover().see(cells_in(place, level));
        } else if (is_empty(place, level)) {
          may_be_larger = may_be_larger || near.contains(place);
          search_round(place, level);
        }
      }
    }
    return may_be_larger;
  }

  void search_round(glm::ivec2 centre, int level) {
    if (std::exchange(square(centre, level).is_centre, true)) return;
    for (int y = -narrow_margin; y <= narrow_margin; ++y) {
      for (int x = -narrow_margin; x <= narrow_margin; ++x)
        descend(centre + glm::ivec2(x, y), level);
    }
  }

  void descend(glm::ivec2 place, int level) {
    if (is_known(cells_in(place, level)) || std::exchange(square(place, level).is_searched, true) ||
        is_empty(place, level) || !is_near_empty(place, level))
      return;
    if (level == 0) return found.push_back(place);
    for (int i = 0; i < 4; ++i) descend(2 * place + glm::ivec2(i % 2, i / 2), level - 1);
  }

  LatticeRect known_;
  const CircleLimits& limits_;
  GapFinder& gaps_;
  /// By level.
  std::deque<CellValues<Square>> squares_;
};

/// Calls `test` with the cells along a line, in steps, until it returns true.
template <class Test>
bool is_any_along(glm::dvec2 from, glm::dvec2 to, int cell_shift, Test test) {
  const double cell = std::ldexp(1.0, cell_shift);
  const auto parts = static_cast<int>(1.5 * glm::distance(from, to) / cell) + 1;
  for (int i = 0; i <= parts; ++i) {
    if (test(glm::ivec2(glm::floor(glm::mix(from, to, static_cast<double>(i) / parts) / cell))))
      return true;
  }
  return false;
}

}  // namespace

CircleLimits::CircleLimits(int cell_shift, double widest_gap_metres) {
  // Even where points are dense, a notch of a few metres is no bay.
  constexpr double least_narrow = 2.5 * PointStore::steps_per_metre;
  constexpr double deepest_off_centre = 100 * PointStore::steps_per_metre;
  const double cell = std::ldexp(1.0, cell_shift);
  widest = std::max(widest_gap_metres * PointStore::steps_per_metre / 2, least_radius * cell);
  narrow = std::min(std::max(least_radius * cell, least_narrow), widest);
  off_centre = most_radius * cell;
  while (2 * off_centre <= deepest_off_centre) off_centre *= 2;
}

bool is_ground_triangle(std::array<glm::ivec3, 3> corners, const CircleLimits& limits,
                        GapFinder& gaps) {
  // Rounding must not depend on which corner came first.
  std::ranges::rotate(corners, std::ranges::min_element(corners, {}, [](const glm::ivec3& p) {
                        return std::pair(p.x, p.y);
                      }));
  const std::array<glm::dvec2, 3> at{corners[0], corners[1], corners[2]};
  const glm::dvec2 u = at[1] - at[0];
  const glm::dvec2 v = at[2] - at[0];
  const glm::dvec2 turned = v * glm::dot(u, u) - u * glm::dot(v, v);
  const glm::dvec2 to_centre =
      glm::dvec2(turned.y, -turned.x) /
      (2 * static_cast<double>(plan_area(corners[0], corners[1], corners[2])));
  const double radius = glm::length(to_centre);
  if (radius <= limits.narrow) return true;
  if (radius > limits.widest) return false;

  CoverView& cover = gaps.cover();
  const int shift = cover.map().cell_shift();
  const glm::dvec2 centre = at[0] + to_centre;
  if (radius > 0.999 * limits.off_centre) {
    const glm::ivec2 cell(glm::floor(std::ldexp(1.0, -shift) * centre));
    cover.see({cell, cell});
    const LatticeRect& extent = cover.map().store().extent();
    if (!Box2{extent.low, extent.high}.contains(centre)) return false;
  }
  const auto is_outside = [&gaps](glm::ivec2 cell) { return gaps.is_open(cell); };
  for (size_t edge = 0; edge < 3; ++edge) {
    if (is_any_along(at[edge], at[(edge + 1) % 3], shift, is_outside)) return false;
  }
  // A sliver along the outline crosses no bay, but it opens on to the outside.
  bool opens_outwards = false;
  is_any_along((at[0] + at[1] + at[2]) / 3.0, centre, shift, [&](glm::ivec2 cell) {
    if (gaps.has_vertex(cell)) return false;
    opens_outwards = gaps.is_near_outside(cell);
    return true;
  });
  return !opens_outwards;
}

std::vector<glm::ivec2> cells_round_gaps(std::span<const LatticeRect> seeds,
                                         const LatticeRect& known, const CircleLimits& limits,
                                         GapFinder& gaps) {
  RimSearch search(known, limits, gaps);
  for (const LatticeRect& seed : seeds) search.search_from(seed);
  return std::move(search.found);
}

}  // namespace talus
