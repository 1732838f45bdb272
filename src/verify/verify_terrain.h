#pragma once

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/verify/verify_options.h"

namespace talus {

/// Runs every check that suits the terrain.
Summary verify_terrain(const std::filesystem::path& terrain, const VerifyOptions& options,
                       const RunOptions& run);

}  // namespace talus
