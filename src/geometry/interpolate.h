#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/vec2.hpp>

#include "talus/core/grid.h"

namespace talus {

/// `past` is how far the point lies from sample (x, y) towards the next ones, from 0 to 1.
[[nodiscard]] inline float bilinear(const Grid<float>& grid, int x, int y, glm::vec2 past) {
  const float* south = &grid(x, y);
  const float* north = south + grid.width();
  const float low = south[0] + past.x * (south[1] - south[0]);
  const float high = north[0] + past.x * (north[1] - north[0]);
  return low + past.y * (high - low);
}

/// A smooth curve through four evenly spaced values, from the second to the third. It stays between
/// those two, and is level beside a level stretch. See Steffen, "A simple method for monotonic
/// interpolation in one dimension" (1990).
class MonotoneCubic {
 public:
  MonotoneCubic() = default;
  /// The outer values may be NaN.
  explicit MonotoneCubic(const std::array<float, 4>& values) {
    const float rise = values[2] - values[1];
    const float start = slope_between(values[1] - values[0], rise);
    const float end = slope_between(values[3] - values[2], rise);
    terms_ = {values[1], start, 3 * rise - 2 * start - end, start + end - 2 * rise};
  }

  /// `past` is from 0 to 1.
  [[nodiscard]] float at(float past) const {
    return terms_[0] + past * (terms_[1] + past * (terms_[2] + past * terms_[3]));
  }

 private:
  /// Without branches, which rough ground would defeat.
  static float slope_between(float outer, float rise) {
    outer = std::isnan(outer) ? rise : outer;
    const float least =
        std::min(std::min(std::abs(rise), std::abs(outer)), std::abs(rise + outer) / 4);
    return (std::copysign(1.0F, rise) + std::copysign(1.0F, outer)) * least;
  }

  std::array<float, 4> terms_{};
};

}  // namespace talus
