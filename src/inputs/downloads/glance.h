#pragma once

#include <cstdint>
#include <string>

#include "talus/core/box.h"

namespace talus {

/// What a raster's header, and a few rows of a picture, tell of whether it is heights.
struct Glance {
  enum class Samples : uint8_t { unknown, text, colours, bytes, wider };
  Samples samples = Samples::unknown;
  /// In its own CRS. Empty if it has no place.
  Box2 box;
  double pixel_side = 0;
};

/// Tells nothing of a file that GDAL cannot open, and no place for one that it would read whole.
[[nodiscard]] Glance glance_at(const std::string& path);

/// Whether the extension is that of an everyday picture format.
[[nodiscard]] bool has_picture_name(const std::string& path);

}  // namespace talus
