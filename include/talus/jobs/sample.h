#pragma once

#include <filesystem>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

struct SampleOptions {
  /// Pixels a side, from 2 to 65536. The ground is the same at any size, in more or less detail.
  int size = 1024;
};

/// Writes a generated landscape as a Float32 GeoTIFF: an eroded massif around a lake.
///
/// It is 20,480 m square in EPSG:32633, with its north-west corner at (500000, 5200000). The lake
/// is level at 300 m, and all else is higher. The same size always gives the same pixels.
///
/// Throws Error for a size out of range or an output that cannot be written.
Summary sample(const std::filesystem::path& output, const SampleOptions& options = {},
               const RunOptions& run = {});

}  // namespace talus
