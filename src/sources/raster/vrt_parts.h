#pragma once

#include <string>
#include <vector>

#include "sources/raster/raster_file.h"

namespace talus {

/// The files that a virtual raster places in rectangles of itself, with rows as the file has them.
[[nodiscard]] std::vector<RasterPart> vrt_parts(const std::string& path);

}  // namespace talus
