#pragma once

#include <cmath>
#include <limits>

namespace talus {

/// The largest float that is not above `value`.
[[nodiscard]] inline float float_below(double value) {
  const auto rounded = static_cast<float>(value);
  return rounded > value ? std::nextafter(rounded, -std::numeric_limits<float>::infinity())
                         : rounded;
}

/// The smallest float that is not below `value`.
[[nodiscard]] inline float float_above(double value) {
  const auto rounded = static_cast<float>(value);
  return rounded < value ? std::nextafter(rounded, std::numeric_limits<float>::infinity())
                         : rounded;
}

/// Rounds down, without the library call that std::floor is on older processors.
[[nodiscard]] constexpr int floor_int(double value) {
  const auto truncated = static_cast<int>(value);
  return truncated - static_cast<int>(truncated > value);
}

/// Rounds to the nearest whole number, and halves up.
[[nodiscard]] constexpr int nearest_int(double value) { return floor_int(value + 0.5); }

}  // namespace talus
