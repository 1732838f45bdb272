#pragma once

#include <filesystem>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"

namespace talus {

/// Writes a terrain as another program's files. Earlier output stays whole until the new one is.
/// An option that the target does not use gives a warning.
///
/// Throws Error if the terrain lacks the layer or the frame that the target needs, or if the
/// output is named as another kind of file.
Summary export_terrain(const std::filesystem::path& terrain, const std::filesystem::path& output,
                       const ExportOptions& options, const RunOptions& run = {});

}  // namespace talus
