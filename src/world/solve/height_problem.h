#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <vector>

#include "talus/core/run_options.h"

namespace talus {

/// A weighted sum of up to four heights.
struct HeightSum {
  std::array<uint32_t, 4> which{};
  /// Zero for the places that are not used.
  std::array<double, 4> times{};

  [[nodiscard]] static HeightSum of(uint32_t height) { return {{height}, {1}}; }
  /// The height at a share of the way from `a` to `b`.
  [[nodiscard]] static HeightSum between(uint32_t a, uint32_t b, double share) {
    return {{a, b}, {1 - share, share}};
  }
  /// Each must be a sum of at most two.
  [[nodiscard]] HeightSum operator-(const HeightSum& other) const {
    return {{which[0], which[1], other.which[0], other.which[1]},
            {times[0], times[1], -other.times[0], -other.times[1]}};
  }
  [[nodiscard]] double value(const std::vector<double>& heights) const {
    double sum = 0;
    for (size_t i = 0; i < which.size(); ++i) sum += times[i] * heights[which[i]];
    return sum;
  }
};

/// Costs `weight` times the square of its distance from `value`.
struct HeightWish {
  HeightSum sum;
  double value = 0;
  double weight = 0;
};

/// Costs `price` for each metre by which it leaves its range. So it holds exactly, unless keeping
/// it would cost more than that.
struct HeightLimit {
  HeightSum sum;
  double least = -INFINITY;
  double most = INFINITY;
  double price = 0;
};

/// A convex quadratic programme in heights. It always has an answer, since every limit can give.
struct HeightProblem {
  /// A guess at each height, and then the answer.
  std::vector<double> heights;
  /// For each height, whether it must stay as it is.
  std::vector<bool> fixed;
  std::deque<HeightWish> wishes;
  std::deque<HeightLimit> limits;

  /// Returns its number.
  uint32_t add_height(double guess, bool is_fixed = false) {
    heights.push_back(guess);
    fixed.push_back(is_fixed);
    return static_cast<uint32_t>(heights.size() - 1);
  }

  /// Finds the heights of least cost, to about a millimetre. Groups that no sum connects are solved
  /// apart, so they cannot change each other.
  void solve(const RunOptions& run);
};

}  // namespace talus
