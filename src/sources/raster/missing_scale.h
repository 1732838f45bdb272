#pragma once

#include "sources/raster/raster_file.h"

namespace talus {

/// Throws an Error that asks for --black-white if nothing says what the raster's values mean and
/// they cannot be trusted to be metres. For a file that is only described, that is a warning.
void require_scale(const RasterFile& raster, const SourceFile& file, const SourceOptions& options,
                   Summary& summary);

}  // namespace talus
