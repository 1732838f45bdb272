#pragma once

#include <memory>

#include "sources/raster/raster_file.h"

namespace talus {

/// Opens the rasters that GDAL cannot read as heights: RAW and R16, EXR, and Terrain-RGB or
/// Terrarium images and folders of them. Null for any other file.
[[nodiscard]] std::unique_ptr<RasterFile> open_heightmap(const SourceFile& file,
                                                         const SourceOptions& options,
                                                         Summary& summary);

}  // namespace talus
