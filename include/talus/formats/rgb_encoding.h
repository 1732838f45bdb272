#pragma once

#include <cstdint>

namespace talus {

/// The ways that web maps put a height into a pixel's red, green and blue.
enum class RgbEncoding : uint8_t {
  /// Steps of 0.1 m from -10,000 m.
  mapbox,
  /// Steps of 1/256 m from -32,768 m.
  terrarium,
  /// Signed steps of 0.01 m, as in the elevation tiles of Japan's GSI. It is only read.
  gsi,
};

}  // namespace talus
