// The biased randomised order of Amenta, Choi and Rote (2003).

#include "geometry/scattered/insertion_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {
namespace {

constexpr int curve_bits = 15;
constexpr int bits_at_once = 5;
constexpr int number_bits = 31;

/// By the curve's bearing and five bits each of x and y: ten bits of the way along it, and then the
/// bearing below those. A bearing's bits say whether the axes are mirrored, and swapped.
constexpr auto hilbert_steps = [] {
  std::array<uint16_t, 4 << (2 * bits_at_once)> steps{};
  for (uint32_t entry = 0; entry < steps.size(); ++entry) {
    uint32_t bearing = entry >> (2 * bits_at_once);
    uint32_t way = 0;
    for (int bit = bits_at_once; bit-- > 0;) {
      uint32_t x = (entry >> (bits_at_once + bit) ^ bearing >> 1) & 1;
      uint32_t y = (entry >> bit ^ bearing >> 1) & 1;
      if ((bearing & 1) != 0) std::swap(x, y);
      way = way << 2 | ((3 * x) ^ y);
      if (y == 0) bearing ^= x << 1 | 1;
    }
    steps[entry] = static_cast<uint16_t>(way << 2 | bearing);
  }
  return steps;
}();

uint64_t way_along_curve(glm::uvec2 place) {
  constexpr uint32_t mask = (1 << bits_at_once) - 1;
  uint32_t way = 0;
  uint32_t step = 0;
  for (int shift = curve_bits - bits_at_once; shift >= 0; shift -= bits_at_once) {
    step = hilbert_steps[((step & 3) << bits_at_once | (place.x >> shift & mask)) << bits_at_once |
                         (place.y >> shift & mask)];
    way = way << (2 * bits_at_once) | step >> 2;
  }
  return way;
}

/// By the bits above `number_bits`, and stable.
void radix_sort(std::vector<uint64_t>& keys) {
  constexpr int digit_bits = 11;
  constexpr uint64_t mask = (1 << digit_bits) - 1;
  if (keys.size() <= mask / 4) {
    std::ranges::sort(keys);
    return;
  }
  std::vector<uint64_t> sorted(keys.size());
  for (int shift = number_bits; shift < 64; shift += digit_bits) {
    std::array<uint32_t, mask + 1> starts{};
    for (const uint64_t key : keys) ++starts[key >> shift & mask];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
    for (const uint64_t key : keys) sorted[starts[key >> shift & mask]++] = key;
    keys.swap(sorted);
  }
}

}  // namespace

std::vector<uint32_t> insertion_order(std::span<const glm::ivec3> points) {
  if (points.empty()) return {};
  const auto [low, high] = plan_bounds(points);
  constexpr int last_round = 7;
  const auto span = static_cast<uint32_t>(std::max(high.x - low.x, high.y - low.y));
  const auto shift =
      static_cast<uint32_t>(std::max(static_cast<int>(std::bit_width(span)) - curve_bits, 0));
  std::vector<uint64_t> keys(points.size());
  for (uint64_t i = 0; i < points.size(); ++i) {
    const uint64_t chance = (i + 1) * 0x9e3779b97f4a7c15;
    const uint64_t round = last_round - std::min(std::countl_zero(chance) / 3, last_round);
    const uint64_t way = way_along_curve(glm::uvec2(glm::ivec2(points[i]) - low) >> shift);
    keys[i] = (round << (2 * curve_bits) | way) << number_bits | i;
  }
  radix_sort(keys);
  std::vector<uint32_t> order(points.size());
  std::ranges::transform(keys, order.begin(), [](uint64_t key) {
    return static_cast<uint32_t>(key) & ((1U << number_bits) - 1);
  });
  return order;
}

}  // namespace talus
