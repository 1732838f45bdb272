#pragma once

#include <limits>
#include <optional>
#include "vectors/figures/feature_choice.h"

namespace talus {

/// Levels the ground under some lines or areas. docs/reference/recipe-files.md describes each
/// field.
struct ShapeRule {
  /// Which of the heights along an area's outline it is levelled at.
  enum class Level : uint8_t { median, lowest, highest };

  std::string origin;
  FeatureChoice features;
  /// Metres beside a feature over which the ground blends back.
  double bank = 10;
  /// Metres added to the level or the grade.
  double offset = 0;

  /// Lines: metres along which the grade is smoothed.
  double smooth = 60;
  /// Lines: never rises in the line's direction.
  bool downhill = false;

  Level level = Level::median;
  /// Areas: a level in metres, in place of one from the outline.
  std::optional<double> height;
  /// Areas: those whose outline's heights differ by more metres are left alone.
  double max_relief = std::numeric_limits<double>::infinity();
};

}  // namespace talus
