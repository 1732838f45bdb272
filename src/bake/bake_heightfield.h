#pragma once

#include <filesystem>

#include "archive/working_copy.h"
#include "bake/height_edit.h"
#include "talus/bake/bake_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// `bake`, with the ground reshaped by `edit`.
Summary bake_heightfield(const std::vector<std::string>& sources,
                         const std::filesystem::path& output, const BakeOptions& options,
                         const RunOptions& run = {}, const HeightEdit& edit = {});

/// Builds the coarser levels above the working copy's cells and reports on the heightfield. It
/// reads only their tiles and the table, and does not publish.
void finish_heightfield(WorkingCopy& working_copy, const RunOptions& run, Summary& summary);

}  // namespace talus
