#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace talus {

/// What a survey's lines and polygons stand for.
enum class SurveyLines : uint8_t { breaklines, contours, boundary, holes };

/// How scattered points, breaklines and contours are read.
struct SurveyOptions {
  /// What a table's columns hold, a letter for each, as in "PNEZD": E or X for east, N or Y for
  /// north, Z or H for the height, and any other for a column that is not used. Empty has the
  /// header or the numbers decide.
  std::string columns;
  /// The attribute that holds heights. Empty takes the geometry's, or else a field's by its name.
  std::string height_field;
  /// By default a file's own words decide, or else level lines are contours.
  std::optional<SurveyLines> lines;
  /// Builds the surface from a file's points and lines, even if it has faces too.
  bool retriangulate = false;
};

}  // namespace talus
