#pragma once

#include <filesystem>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/sample/sample_options.h"

namespace talus {

/// Writes the generated landscape as a GeoTIFF. talus/jobs/sample.h describes it.
Summary write_sample(const std::filesystem::path& output, const SampleOptions& options,
                     const RunOptions& run);

}  // namespace talus
