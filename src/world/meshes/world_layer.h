#pragma once

#include <filesystem>

#include "core/input_log.h"
#include "world/plan/world_plan.h"

namespace talus {

/// Builds the plan on the shaped heightfield of `archive`, and stores it there as the world layer.
/// `opened` has the files that the plan was made from.
Summary build_world(WorldPlan& plan, const std::filesystem::path& archive, const InputLog& opened,
                    const RunOptions& run);

}  // namespace talus
