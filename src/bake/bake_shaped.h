#pragma once

#include <filesystem>
#include <span>

#include "talus/bake/bake_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "world/earthworks/shape_rule.h"

namespace talus {

/// `bake`, with the rules applied in order. Levels and grades are measured on the plain ground,
/// which is baked to the archive `unshaped` first; keeping that makes the next run faster.
Summary bake_shaped(const std::vector<std::string>& sources, const std::filesystem::path& output,
                    const std::filesystem::path& unshaped, const BakeOptions& options,
                    std::span<const ShapeRule> rules, const RunOptions& run);

}  // namespace talus
