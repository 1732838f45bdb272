#pragma once

#include <memory>

#include "sources/raster/raster_file.h"

namespace talus {

/// Opens the rasters that GDAL cannot read as heights: RAW and R16, EXR, and Terrain-RGB or
/// Terrarium images and folders of them. Null for any other file.
[[nodiscard]] std::unique_ptr<RasterFile> open_heightmap(const SourceFile& file,
                                                         const SourceOptions& options,
                                                         Summary& summary);

/// `options`, with what they leave open taken from the import.json of one of talus's engine
/// exports, if `path` is a heightmap that it lists.
[[nodiscard]] SourceOptions with_export_hints(const std::string& path, SourceOptions options,
                                              Summary& summary);

}  // namespace talus
