#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/verify/verify_options.h"

namespace talus {

/// Checks an archive, or a Cesium folder from any program: checksums, structure and seams.
///
/// The summary's "passed" says whether all is well, and its table "faults" has a row for each kind
/// of fault. Throws Error if the terrain is unfinished or cannot be opened, or a source is bad.
Summary verify(const std::filesystem::path& terrain, const VerifyOptions& options = {},
               const RunOptions& run = {});

}  // namespace talus
