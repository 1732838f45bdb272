#include "geometry/bare_earth/lowest_few.h"

#include <cmath>

namespace talus::bare_earth {

int LowestFew::usual_rank() const {
  // More strays would lose the ground under trees.
  constexpr int points_for_each_stray = 40;
  constexpr int company = 3;
  constexpr float company_height = 0.15F;
  const auto is_alone = [&](int rank) {
    return height(rank + company) - height(rank) > company_height;
  };
  const int last = std::min(count_ / points_for_each_stray, capacity - company - 1);
  int rank = 0;
  while (rank < last && is_alone(rank)) ++rank;
  // Where all are alone, as in a thicket, the lowest is the likeliest to be ground.
  return rank > 0 && is_alone(rank) ? 0 : rank;
}

float LowestFew::thickness_above(int rank) const {
  if (count_ < 5) return no_height;
  return height(rank + std::clamp(count_ / 2, 3, capacity - most_beneath - 1)) - height(rank);
}

int LowestFew::rank_of_layer(float thickness) const {
  constexpr float least_gap = 0.6F;
  for (int rank = std::min(count_ / 4, most_beneath); rank > 0; --rank) {
    const float found = thickness_above(rank);
    if (found <= thickness && height(rank) - height(rank - 1) > std::max(least_gap, 1.5F * found))
      return rank;
  }
  return 0;
}

float LowestFew::deviation_above(int rank) const {
  if (count_ >= LowPoint::many) {
    // This fits the tail of a normal distribution, for 50 to 2,000 points.
    return (lowest_.back().z - height(2 + rank)) *
           std::sqrt(std::sqrt(static_cast<float>(std::min(count_, 2000)))) / 3.4F;
  }
  // From the lowest of 5 to 37 normal values to their median is 1.2 to 2.1 deviations.
  const int count = count_ - rank;
  if (count < 5) return no_height;
  return (height(std::min(rank + count / 2, capacity - 1)) - height(rank)) /
         (0.45F + 0.47F * std::log(static_cast<float>(count)));
}

LowPoint LowestFew::chosen(int rank) const {
  LowPoint point = lowest_[rank];
  point.count = static_cast<uint8_t>(std::min(count_, 255));
  point.spread = static_cast<uint8_t>(std::min(deviation_above(rank) * 1000, 255.0F));
  return point;
}

}  // namespace talus::bare_earth
