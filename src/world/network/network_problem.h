#pragma once

#include <string_view>

#include "talus/core/summary.h"
#include "talus/runtime/terrain.h"
#include "world/network/network.h"
#include "world/solve/height_problem.h"

namespace talus {

/// What a limit is for. Where limits conflict, the later ones give way.
enum class Duty : uint8_t {
  grade,
  river_fall,
  clearance,
  over_water,
  side_by_side,
  level_junction,
  vertical_curve,
  /// Headroom where two ways overlap, away from the point where they cross.
  overlap_clearance,
  tunnel_cover,
  over_ground,
};

/// A HeightProblem that knows where each limit lies and what it is for.
class NetworkProblem {
 public:
  /// Returns the height's number.
  uint32_t add_height(double guess, bool is_fixed = false) {
    return problem_.add_height(guess, is_fixed);
  }
  void wish(const HeightSum& sum, double value, double weight) {
    problem_.wishes.push_back({sum, value, weight});
  }
  /// `firmness` multiplies the duty's usual price.
  void limit(Duty duty, glm::dvec2 place, const HeightSum& sum, double least, double most,
             double firmness = 1);

  void solve(const RunOptions& run) { problem_.solve(run); }
  /// To the millimetre, so that a change far away leaves it as it was.
  [[nodiscard]] double height(uint32_t number) const {
    return std::round(problem_.heights[number] * 1000) / 1000;
  }

  /// Lists the places in `area` where a limit gave way, unless the earthworks make up for it.
  void report(const Box2& area, Summary& summary) const;

 private:
  HeightProblem problem_;
  std::vector<std::pair<Duty, glm::dvec2>> purposes_;
};

/// The ground at each station, averaged along its links of one stage so that no bump between two
/// stations is missed. NaN where there is none.
[[nodiscard]] std::vector<double> ground_at_stations(const Network& network, SolveStage stage,
                                                     const Terrain& ground);

/// The height at `station` less the one on the straight line between the far ends of two of its
/// links. `numbers` gives each station's height.
[[nodiscard]] HeightSum bend_at(const Network& network, std::span<const uint32_t> numbers,
                                uint32_t station, uint32_t link, uint32_t other);
/// The weight for a wish that such a bend be zero. Waves of the ground that are shorter than about
/// `smooth` metres are then smoothed away, on a line that is drawn to it with a weight of 1 a
/// metre.
[[nodiscard]] double bend_weight(double smooth, double length, double other_length);

}  // namespace talus
