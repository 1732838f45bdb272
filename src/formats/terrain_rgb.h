#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "talus/formats/rgb_encoding.h"

namespace talus {

using Rgb = std::array<uint8_t, 3>;

[[nodiscard]] constexpr double rgb_steps_per_metre(RgbEncoding encoding) {
  return encoding == RgbEncoding::mapbox ? 10 : encoding == RgbEncoding::terrarium ? 256 : 100;
}
/// The height of black.
[[nodiscard]] constexpr double rgb_lowest(RgbEncoding encoding) {
  return encoding == RgbEncoding::mapbox ? -10000 : encoding == RgbEncoding::terrarium ? -32768 : 0;
}

[[nodiscard]] constexpr double decode_rgb_height(Rgb rgb, RgbEncoding encoding) {
  int code = (rgb[0] << 16) | (rgb[1] << 8) | rgb[2];
  if (encoding == RgbEncoding::gsi && code >= 1 << 23) code -= 1 << 24;
  const double steps = rgb_steps_per_metre(encoding);
  return (code + rgb_lowest(encoding) * steps) / steps;
}

/// The nearest colour, in Mapbox's or Terrarium's encoding. Heights beyond its range are clamped,
/// and NaN becomes 0 m.
[[nodiscard]] inline Rgb encode_rgb_height(double height, RgbEncoding encoding) {
  const double steps =
      ((std::isnan(height) ? 0 : height) - rgb_lowest(encoding)) * rgb_steps_per_metre(encoding);
  const auto code = static_cast<uint32_t>(std::clamp(steps + 0.5, 0.0, double{0xffffff}));
  return {static_cast<uint8_t>(code >> 16), static_cast<uint8_t>(code >> 8),
          static_cast<uint8_t>(code)};
}

}  // namespace talus
