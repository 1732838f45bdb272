#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "talus/classify/classify_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// Copies point clouds with new classes: 2 for bare earth and 1 for the rest. All else about each
/// point stays, and so does their order. The classes that were there count for nothing.
///
/// `clouds` are LAS, LAZ or COPC files, folders, zip files or URLs, and are filtered as one cloud.
/// `output` is a .las or .laz file for a single cloud, or else a folder. Throws Error on bad input,
/// and leaves an earlier output whole.
Summary classify(const std::vector<std::string>& clouds, const std::filesystem::path& output,
                 const ClassifyOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
