#include "sources/text_grid/grid_axis.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

namespace talus {
namespace {

/// How far a value may lie from its place, in steps. Cells of 1 m in degrees with six decimals,
/// which are 9 units of the last one, come close to it.
constexpr double most_axis_stray = 0.15;
constexpr double most_axis_steps = 1e9;

/// The fractions that steps are whole multiples of: decimals, and parts of minutes and seconds.
constexpr std::array<double, 15> step_denominators{
    1, 10, 60, 100, 960, 1000, 3600, 7200, 1e4, 10800, 14400, 32400, 36000, 1e5, 1e6};

/// The gaps above `noise`, in the order of the values.
std::vector<double> gaps_above(std::span<const double> values, double noise) {
  std::vector<double> gaps;
  for (size_t i = 1; i < values.size(); ++i) {
    if (values[i] - values[i - 1] > noise) gaps.push_back(values[i] - values[i - 1]);
  }
  return gaps;
}

/// The middle of each run of values that are at most `noise` apart.
std::vector<double> middles_of_runs(std::span<const double> values, double noise) {
  std::vector<double> middles;
  for (size_t start = 0, end = 1; start < values.size(); ++end) {
    if (end < values.size() && values[end] - values[end - 1] <= noise) continue;
    middles.push_back(values[start] + (values[end - 1] - values[start]) / 2);
    start = end;
  }
  return middles;
}

double farthest_stray(const GridAxis& axis, std::span<const double> values) {
  double farthest = 0;
  for (const double value : values) {
    const double steps = (value - axis.first) / axis.step;
    farthest = std::max(farthest, std::abs(steps - std::round(steps)) * axis.step);
  }
  return farthest;
}

/// The roundest axis that fits the values about as well as `axis` does, which is within `stray`.
GridAxis rounded_axis(const GridAxis& axis, std::span<const double> values, double stray) {
  const auto half_span = static_cast<double>(axis.count - 1) / 2;
  std::optional<GridAxis> with_round_step;
  for (const double denominator : step_denominators) {
    GridAxis round = axis;
    round.step = std::round(axis.step * denominator) / denominator;
    if (round.step == 0 || std::abs(round.step - axis.step) * half_span > stray) continue;
    round.first = axis.first + (axis.step - round.step) * half_span;
    if (!with_round_step) with_round_step = round;
    const double first = std::round(round.first / round.step * 2) * round.step / 2;
    if (std::abs(first - round.first) > 2 * stray) continue;
    round.first = first;
    if (farthest_stray(round, values) <= 2 * stray) return round;
  }
  return with_round_step.value_or(axis);
}

/// What doubles lose at the size of these values, with room for a program's sums.
double arithmetic_noise(std::span<const double> values) {
  return 1e-13 * std::max(std::abs(values.front()), std::abs(values.back()));
}

}  // namespace

int64_t GridAxis::index_of(double value) const {
  return count == 1 ? 0 : std::clamp<int64_t>(std::llround((value - first) / step), 0, count - 1);
}

std::optional<GridAxis> fit_axis(std::span<const double> values, double noise) {
  const std::vector<double> lines =
      middles_of_runs(values, std::max(noise, arithmetic_noise(values)));
  if (lines.size() == 1) return GridAxis{lines[0]};
  const std::vector<double> gaps = gaps_above(lines, 0);
  const double span = lines.back() - lines.front();
  if (gaps.empty() || !(span / std::ranges::min(gaps) < most_axis_steps)) return std::nullopt;

  // Rounding spoils each single gap, but not their mean.
  const double least = std::ranges::min(gaps);
  double sum = 0;
  double singles = 0;
  for (const double gap : gaps) {
    sum += gap < 1.5 * least ? gap : 0;
    singles += gap < 1.5 * least ? 1 : 0;
  }
  GridAxis axis{lines.front()};
  for (const double gap : gaps) axis.count += std::llround(gap / (sum / singles));
  axis.step = span / static_cast<double>(axis.count - 1);
  const double stray = farthest_stray(axis, values);
  if (!(stray <= most_axis_stray * axis.step)) return std::nullopt;
  return rounded_axis(axis, values, stray + arithmetic_noise(values));
}

double noise_among(std::span<const double> values) {
  std::vector<double> gaps = gaps_above(values, arithmetic_noise(values));
  std::ranges::sort(gaps);
  double noise = 0;
  double widest_leap = 4;
  for (size_t i = 1; i < gaps.size(); ++i) {
    if (gaps[i] / gaps[i - 1] <= widest_leap) continue;
    widest_leap = gaps[i] / gaps[i - 1];
    noise = gaps[i - 1];
  }
  return noise;
}

}  // namespace talus
