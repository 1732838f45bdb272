#pragma once

#include <optional>
#include <string>

#include "sources/las/las_layout.h"
#include "talus/core/summary.h"

namespace talus {

/// As in LasHeader.
struct LasCrs {
  std::string wkt;
  std::optional<double> height_unit;
};

/// From the file's WKT or its GeoTIFF keys, whichever its header names first, and else from a .prj
/// file beside it. Warns of a record that cannot be understood.
[[nodiscard]] LasCrs read_las_crs(LasInput& input, const LasLayout& layout, Summary& summary);

}  // namespace talus
