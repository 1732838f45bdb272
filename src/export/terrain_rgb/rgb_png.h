#pragma once

#include "core/bytes.h"
#include "formats/terrain_rgb.h"
#include "talus/core/grid.h"

namespace talus {

/// An 8-bit RGB PNG with no colour profile. Row 0 is the top one.
[[nodiscard]] Bytes encode_rgb_png(const Grid<Rgb>& image);

}  // namespace talus
