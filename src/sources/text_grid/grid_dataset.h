#pragma once

#include <memory>
#include <string>

#include "sources/raster/dataset_pool.h"
#include "sources/text_grid/parsed_heights.h"

namespace talus {

/// What is known of a text grid once it is open.
struct TextGrid {
  std::string format;
  GridShape shape;
  /// Called again whenever the heights are needed and have been let go.
  GridParser parse;
  /// The heights, if finding the shape took parsing them.
  std::shared_ptr<const ParsedHeights> parsed;
  /// Empty for none.
  std::string crs;
  /// What the shape must be divided by to be in the units of the CRS.
  double positions_per_unit = 1;
  /// Of the heights, as the file spells it.
  std::string unit;
  double scale = 1;
  bool declares_voids = false;
};

/// Datasets that parse the file when they are first read. They share its heights, and the last to
/// close lets them go, so the pool's limit on open datasets bounds the memory too.
[[nodiscard]] DatasetMaker datasets_of(GridSource file, TextGrid grid);

}  // namespace talus
