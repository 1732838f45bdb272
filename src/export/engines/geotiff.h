#pragma once

#include "export/engines/block_reader.h"

namespace talus {

/// Writes a cloud-optimised Float32 GeoTIFF whose pixel centres are the samples. Holes are NaN.
void write_geotiff(const BlockReader& ground, const std::filesystem::path& output,
                   const RunOptions& run);

}  // namespace talus
