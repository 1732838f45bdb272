#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "talus/cook/polygon_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// Reads, repairs and tiles the sources' polygons, into an archive's layer or a folder.
Summary cook_polygons(std::span<const std::string> sources, const std::filesystem::path& output,
                      const PolygonOptions& options, const RunOptions& run);

}  // namespace talus
