#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "talus/bake/bake_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// Bakes rasters and meshes (files, folders or URLs) into the height and normal layers of the
/// archive `output`, whose name must end in ".talus".
///
/// Only what has changed since the last run is redone, and the earlier output stays whole until
/// the new one is complete. Throws Error for bad input.
Summary bake(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const BakeOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
