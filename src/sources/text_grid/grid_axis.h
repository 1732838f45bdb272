#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace talus {

/// Evenly spaced coordinates.
struct GridAxis {
  double first = 0;
  /// Zero if there is only one.
  double step = 0;
  int64_t count = 1;

  [[nodiscard]] int64_t index_of(double value) const;
};

/// The axis that the sorted `values` lie on, with gaps and rounding, or nothing if there is none.
/// Values up to `noise` apart are one. Where rounding leaves room, the step and the start are round
/// numbers, so that the tiles of one grid line up exactly.
[[nodiscard]] std::optional<GridAxis> fit_axis(std::span<const double> values, double noise);

/// The most that two of the sorted `values` can differ by and still be one, if their gaps fall into
/// small ones and far larger ones. Else zero.
[[nodiscard]] double noise_among(std::span<const double> values);

}  // namespace talus
