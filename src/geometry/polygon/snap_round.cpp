#include "geometry/polygon/snap_round.h"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <numeric>

#include "geometry/polygon/sweep.h"

namespace talus {

SnapRounder::SnapRounder(std::span<const glm::ivec2> cells, int shift) : shift_(shift) {
  if (cells.empty()) return;
  const auto [west, east] = std::ranges::minmax(cells, {}, [](glm::ivec2 cell) { return cell.x; });
  west_ = west.x;
  const double most_strips = 2 * std::sqrt(static_cast<double>(cells.size()));
  while ((east.x - west_) >> strip_shift_ > most_strips) ++strip_shift_;
  const auto strip_of = [&](glm::ivec2 cell) { return (cell.x - west_) >> strip_shift_; };

  std::vector<uint32_t> ends(strip_of(east) + 1, 0);
  for (const glm::ivec2 cell : cells) ++ends[strip_of(cell)];
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0U);
  std::vector<uint64_t> keys(cells.size());
  for (const glm::ivec2 cell : cells) {
    keys[ends[strip_of(cell)]++] =
        static_cast<uint64_t>(cell.y) << 32 | static_cast<uint32_t>(cell.x);
  }
  uint32_t start = 0;
  for (const uint32_t end : ends) {
    strip_starts_.push_back(static_cast<uint32_t>(cells_.size()));
    std::sort(keys.begin() + start, keys.begin() + end);
    for (uint32_t i = start; i < end; ++i) {
      if (i == start || keys[i] != keys[i - 1])
        cells_.emplace_back(keys[i] & UINT32_MAX, keys[i] >> 32);
    }
    start = end;
  }
  strip_starts_.push_back(static_cast<uint32_t>(cells_.size()));
}

void SnapRounder::route(glm::ivec2 from, glm::ivec2 to, std::vector<glm::ivec2>& cells) const {
  const glm::ivec2 first = cell_of(from, shift_);
  const glm::ivec2 last = cell_of(to, shift_);
  if (first == last) return;
  const glm::ivec2 step = last - first;
  if (std::abs(step.x) + std::abs(step.y) > 1) {
    const auto start = static_cast<std::ptrdiff_t>(cells.size());
    add_passed_cells(from, to, cells);
    const glm::ivec2 sign = glm::sign(step);
    std::ranges::sort(cells.begin() + start, cells.end(), {}, [&](glm::ivec2 cell) {
      return int64_t{sign.x} * cell.x + int64_t{sign.y} * cell.y;
    });
  }
  cells.push_back(last);
}

void SnapRounder::add_passed_cells(glm::ivec2 from, glm::ivec2 to,
                                   std::vector<glm::ivec2>& cells) const {
  const glm::ivec2 first = cell_of(from, shift_);
  const glm::ivec2 last = cell_of(to, shift_);
  const glm::ivec2 low = glm::min(first, last);
  const glm::ivec2 high = glm::max(first, last);
  const glm::ivec2 along = to - from;
  // A cell includes its west and south sides. Ties are broken as if it were shifted slightly west,
  // and even more slightly south.
  const int64_t reach = (int64_t{std::abs(along.x)} + std::abs(along.y)) << (shift_ - 1);
  const int64_t tie = (along.y != 0 ? along.y > 0 : along.x < 0) ? -reach : reach;
  const auto passes = [&](glm::ivec2 cell) {
    const int64_t side = twice_area(from, to, cell << shift_);
    return std::abs(side) < reach || side == tie;
  };

  const int first_strip = (low.x - west_) >> strip_shift_;
  const int last_strip = (high.x - west_) >> strip_shift_;
  const double size = 1 << shift_;
  for (int strip = first_strip; strip <= last_strip; ++strip) {
    int south = low.y;
    int north = high.y;
    if (last_strip - first_strip > 1) {
      const auto y_at = [&](int side) {
        const double x = (west_ + (side << strip_shift_) - 0.5) * size;
        const double y = (from.y + (x - from.x) * along.y / along.x) / size;
        return static_cast<int>(std::clamp<double>(y, low.y, high.y));
      };
      south = std::max(south, std::min(y_at(strip), y_at(strip + 1)) - 1);
      north = std::min(north, std::max(y_at(strip), y_at(strip + 1)) + 2);
    }
    const auto end = cells_.begin() + strip_starts_[strip + 1];
    auto cell = std::partition_point(cells_.begin() + strip_starts_[strip], end,
                                     [&](glm::ivec2 other) { return other.y < south; });
    for (; cell != end && cell->y <= north; ++cell) {
      if (cell->x < low.x || cell->x > high.x || *cell == first || *cell == last) continue;
      if (passes(*cell)) cells.push_back(*cell);
    }
  }
}

}  // namespace talus
