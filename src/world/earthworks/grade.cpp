#include "world/earthworks/grade.h"

#include <algorithm>

namespace talus {
namespace {

void average_grade(std::span<const double> along, double reach, std::span<double> heights) {
  const std::vector<double> before(heights.begin(), heights.end());
  std::vector<double> areas(before.size());
  for (size_t i = 1; i < before.size(); ++i) {
    areas[i] = areas[i - 1] + (before[i - 1] + before[i]) / 2 * (along[i] - along[i - 1]);
  }
  const auto area_until = [&](double at) {
    const auto next = std::upper_bound(along.begin() + 1, along.end() - 1, at);
    const size_t i = static_cast<size_t>(next - along.begin()) - 1;
    const double past = at - along[i];
    const double grade = (before[i + 1] - before[i]) / std::max(along[i + 1] - along[i], 1e-9);
    return areas[i] + past * (before[i] + grade * past / 2);
  };
  for (size_t i = 1; i + 1 < before.size(); ++i) {
    const double half = std::min({reach, along[i] - along.front(), along.back() - along[i]});
    if (half > 1e-3)
      heights[i] = (area_until(along[i] + half) - area_until(along[i] - half)) / (2 * half);
  }
}

}  // namespace

void smooth_grade(std::span<const double> along, double length, std::span<double> heights) {
  // Twice, so that the grade itself has no corners.
  for (int pass = 0; pass < 2; ++pass) average_grade(along, length / 2, heights);
}

// Pools adjacent violators: a stretch that rises is replaced by its mean.
void make_downhill(std::span<double> heights) {
  struct Pool {
    double mean = 0;
    double count = 0;
  };
  std::vector<Pool> pools;
  for (const double height : heights) {
    Pool pool{height, 1};
    for (; !pools.empty() && pools.back().mean < pool.mean; pools.pop_back()) {
      const double count = pool.count + pools.back().count;
      pool = {(pool.mean * pool.count + pools.back().mean * pools.back().count) / count, count};
    }
    pools.push_back(pool);
  }
  auto next = heights.begin();
  for (const Pool& pool : pools)
    next = std::fill_n(next, static_cast<size_t>(pool.count), pool.mean);
}

}  // namespace talus
