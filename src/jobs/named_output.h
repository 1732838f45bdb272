#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"

namespace talus {

using MakeArchive = std::function<Summary(const std::filesystem::path&, const RunOptions&)>;

/// For a job whose output is named as an export: lets `make` write an archive in the cache, and
/// exports that. The archive stays, so that the same `job` later redoes only what changed.
/// `inputs` are the paths that the job reads, none of which the output may be.
Summary export_through_archive(const std::vector<std::string>& inputs,
                               const std::filesystem::path& output, ExportTarget target,
                               std::string_view job, const MakeArchive& make,
                               const RunOptions& run);

}  // namespace talus
