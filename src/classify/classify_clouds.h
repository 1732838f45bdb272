#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "talus/classify/classify_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// The work of the job `classify`.
[[nodiscard]] Summary classify_clouds(std::span<const std::string> arguments,
                                      const std::filesystem::path& output,
                                      const ClassifyOptions& options, const RunOptions& run);

}  // namespace talus
