#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// The lowest few of some points, in an order that does not depend on how they came.
class LowestFew {
 public:
  void add(LowPoint point) {
    int place = std::min(count_, capacity);
    count_ += static_cast<int>(count_ < std::numeric_limits<uint16_t>::max());
    for (; place > 0 && is_below(point, lowest_[place - 1]); --place) {
      if (place < capacity) lowest_[place] = lowest_[place - 1];
    }
    if (place < capacity) lowest_[place] = point;
  }

  /// Of all that were added.
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] float height(int rank) const { return lowest_[rank].z; }

  /// The lowest, except that among many points a few that lie alone are passed over.
  [[nodiscard]] int usual_rank() const;
  /// Of about half of the points, from one of the lowest up. Infinite for too few points.
  [[nodiscard]] float thickness_above(int rank) const;
  /// Where a layer starts that holds most of the points, is at most `thickness` metres thick, and
  /// has only a few points, well apart, beneath it. Zero if there is none.
  [[nodiscard]] int rank_of_layer(float thickness) const;
  /// That point, with the count and the spread of the others.
  [[nodiscard]] LowPoint chosen(int rank) const;

 private:
  static constexpr int capacity = 19;
  static constexpr int most_beneath = 6;

  static bool is_below(LowPoint a, LowPoint b) {
    return a.z != b.z ? a.z < b.z : std::tie(a.x, a.y) < std::tie(b.x, b.y);
  }
  [[nodiscard]] float deviation_above(int rank) const;

  int count_ = 0;
  std::array<LowPoint, capacity> lowest_;
};

}  // namespace talus::bare_earth
