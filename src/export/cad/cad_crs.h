#pragma once

#include <string>

#include "talus/core/box.h"
#include "talus/formats/drawing_unit.h"

/// Coordinate systems in the forms that CAD programs know.
namespace talus {

/// In degrees. Half of this beyond a zone's side, its scale is still true to about one part in a
/// hundred.
inline constexpr double widest_in_one_zone = 12;
inline constexpr double widest_on_one_map = 40;

struct CadUnit {
  /// As EPSG has it.
  const char* name;
  double metres;
  /// For $INSUNITS.
  int dxf_code;
};

[[nodiscard]] CadUnit cad_unit(DrawingUnit unit);

/// Drops the digits of a computed position that mean nothing, and only lengthen a file.
[[nodiscard]] inline glm::dvec3 to_millionths(const glm::dvec3& position) {
  return glm::round(position * 1e6) / 1e6;
}

/// The UTM zone of an area in degrees, or a projection of its own if it fits none. As WKT.
[[nodiscard]] std::string map_crs_for(const Box2& degrees);

struct CadCrs {
  std::string name;
  /// Empty if EPSG has no such system.
  std::string epsg_code;
  /// Version 1, if that can express it.
  std::string wkt;
};

[[nodiscard]] CadCrs cad_crs(const std::string& crs);

/// For a summary: that of `crs`, which is in metres, or of the same projection in another unit.
[[nodiscard]] std::string drawing_crs_name(const std::string& crs, DrawingUnit unit);

/// The text of a .prj file, with the vertical datum of that name if PROJ knows it. `crs` is in
/// metres, and the text has the same projection in `unit`.
[[nodiscard]] std::string prj_text(const std::string& crs, const std::string& datum,
                                   DrawingUnit unit);

}  // namespace talus
