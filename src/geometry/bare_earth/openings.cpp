#include "geometry/bare_earth/openings.h"

#include <algorithm>
#include <utility>

namespace talus::bare_earth {
namespace {

constexpr auto lower = [](float a, float b) { return a < b ? a : b; };
constexpr auto higher = [](float a, float b) { return a > b ? a : b; };

/// Gives each value the `pick` of its neighbours. Odd steps use a cross and even ones a square, so
/// that together they make an octagon. The outermost values stay as they are.
template <class Pick>
void spread(Grid<float>& grid, Grid<float>& spare, int step, const Pick& pick) {
  const int last = grid.width() - 1;
  std::ranges::copy(grid.row(0), spare.row(0).begin());
  std::ranges::copy(grid.row(grid.height() - 1), spare.row(grid.height() - 1).begin());
  for (int y = 1; y + 1 < grid.height(); ++y) {
    const float* __restrict south = grid.row(y - 1).data();
    const float* __restrict row = grid.row(y).data();
    const float* __restrict north = grid.row(y + 1).data();
    float* __restrict out = spare.row(y).data();
    const auto column = [&](int x) { return pick(pick(south[x], north[x]), row[x]); };
    out[0] = row[0];
    out[last] = row[last];
    if (step % 2 == 1) {
      for (int x = 1; x < last; ++x) out[x] = pick(pick(row[x - 1], row[x + 1]), column(x));
    } else {
      for (int x = 1; x < last; ++x) out[x] = pick(pick(column(x - 1), column(x + 1)), column(x));
    }
  }
  std::swap(grid, spare);
}

}  // namespace

Grid<float> prominences(const LowPoints& points, const Marks& marks) {
  const size_t size = points.values().size();
  Grid<float> eroded(points.width(), points.height());
  for (size_t i = 0; i < size; ++i) {
    eroded.values()[i] = marks.values()[i] != 0 ? points.values()[i].z : LowPoint::none;
  }
  Grid<float> before = eroded;
  Grid<float> spare = eroded;
  // Windows are centred only near points, or a roof at the data's edge would hold one up.
  Grid<float> near_points = eroded;
  for (int step = 1; step <= 2; ++step) spread(near_points, spare, step, lower);

  Grid<float> result(points.width(), points.height());
  Grid<float> opened = eroded;
  for (int radius = 1; radius <= 20; ++radius) {
    spread(eroded, spare, radius, lower);
    for (size_t i = 0; i < size; ++i) {
      const float value = eroded.values()[i];
      opened.values()[i] = near_points.values()[i] < LowPoint::none ? value : -LowPoint::none;
    }
    // A window without points reaches no point, so its infinity does no harm.
    for (int step = 1; step <= radius; ++step) spread(opened, spare, step, higher);
    const float allowed = 0.05F + 0.12F * radius;
    for (size_t i = 0; i < size; ++i) {
      const float drop = before.values()[i] - opened.values()[i];
      result.values()[i] = higher(drop > allowed ? drop : 0, result.values()[i]);
    }
    std::swap(before, opened);
  }
  return result;
}

}  // namespace talus::bare_earth
