#pragma once

#include <string>
#include <vector>

#include "talus/core/box.h"

namespace talus {

struct VrtPart {
  /// As GDAL opens it: a file, or one grid of a file as in NETCDF:"dem.nc":elevation.
  std::string name;
  /// The columns and rows of the virtual raster that it can affect, as the file counts them.
  Box2 pixels;
};

/// All that a virtual raster refers to. GDAL's own list leaves out whatever is not a plain file.
[[nodiscard]] std::vector<VrtPart> vrt_parts(const std::string& path);

/// The rectangles of a virtual raster's pixels that its first band has sources for, through any
/// virtual rasters among those. Where that cannot be told, they cover too much.
[[nodiscard]] std::vector<Box2> vrt_coverage(const std::string& path);

}  // namespace talus
