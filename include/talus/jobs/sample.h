#pragma once

#include <filesystem>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/sample/sample_options.h"

namespace talus {

/// Writes a generated landscape as a Float32 GeoTIFF: an eroded massif around a lake.
///
/// It is 20,480 m square in EPSG:32633, with its north-west corner at (500000, 5200000). The lake
/// is level at 300 m, and all else is higher. The same size always gives the same pixels.
///
/// Throws Error for a size out of range or an output that cannot be written.
Summary sample(const std::filesystem::path& output, const SampleOptions& options = {},
               const RunOptions& run = {});

}  // namespace talus
