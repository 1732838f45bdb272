#pragma once

#include "sources/stack/source_stack.h"

namespace talus {

/// What decides how small a bound a raster can be held to. All are metres.
struct Relief {
  /// The greatest height or depth.
  double farthest = 0;
  /// The largest step from one pixel to the next, along a row and along a column.
  glm::dvec2 largest_step{0};
  /// The mean of all steps, and how many pixels have a height.
  double mean_step = 0;
  double pixels = 0;
};

/// Reads all the pixels that are wanted. What it finds is kept in the cache, file by file.
[[nodiscard]] Relief survey_relief(const SourceStack& stack, const PlacedMosaic& raster);

}  // namespace talus
