#pragma once

#include <string>

#include "talus/core/box.h"

/// Coordinate systems in the forms that CAD programs know.
namespace talus {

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

/// The text of a .prj file, with the vertical datum of that name if PROJ knows it.
[[nodiscard]] std::string prj_text(const std::string& crs, const std::string& datum);

}  // namespace talus
