#pragma once

#include "core/counts.h"

namespace talus::globe {

inline constexpr Counter cells_with_data("cells_with_data");
inline constexpr Counter void_pixels_filled("void_pixels_filled");
/// Coarse tiles that are farther from the ground than Cesium assumes for their level.
inline constexpr Counter tiles_beyond_level_error("tiles_beyond_level_error");

}  // namespace talus::globe
