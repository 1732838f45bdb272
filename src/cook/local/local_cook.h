#pragma once

#include <filesystem>
#include <span>

#include "archive/working_copy.h"
#include "cook/local/local_plan.h"
#include "sources/catalogue.h"
#include "talus/cook/cook_options.h"

namespace talus {

/// Cooks rasters and meshes into the local frame, and publishes `archive`. If `painted` names a
/// terrain, its layers take the place of their materials.
void cook_local(std::span<const SourceFile> files, const std::filesystem::path& archive,
                const CookOptions& options, const RunOptions& run, Summary& summary,
                const LocalSizes& sizes = {}, const std::filesystem::path& painted = {});

/// Builds the coarser levels above the working copy's cells, using only their summaries and the
/// table.
void finish_local(WorkingCopy& working_copy, const RunOptions& run, Summary& summary);

}  // namespace talus
