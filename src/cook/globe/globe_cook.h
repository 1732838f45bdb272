#pragma once

#include <filesystem>
#include <span>

#include "archive/working_copy.h"
#include "sources/catalogue.h"
#include "talus/cook/cook_options.h"

namespace talus {

/// Cooks rasters and meshes into the globe frame, and publishes `output`: an archive or a folder.
void cook_globe(std::span<const SourceFile> files, const std::filesystem::path& output,
                const CookOptions& options, const RunOptions& run, Summary& summary);

/// Builds the coarser levels above the working copy's cells, using only their summaries and the
/// table.
void finish_globe(WorkingCopy& working_copy, const RunOptions& run, Summary& summary);

}  // namespace talus
