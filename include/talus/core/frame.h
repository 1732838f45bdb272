#pragma once

#include <cstdint>

namespace talus {

/// What a terrain's coordinates mean.
enum class Frame : uint8_t {
  /// Longitude and latitude in degrees on WGS 84, and metres of height. Two root tiles.
  globe,
  /// Metres: x east, y north, z up, with or without a CRS. One square root tile.
  local,
};

}  // namespace talus
