#pragma once

#include "export/engines/engine_plan.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/runtime/instances.h"

namespace talus {

/// Writes the plan's instance tables into `folder`, each instance standing on the heights as the
/// engine will have them. Returns the tables that have any, and counts the instances.
std::vector<std::string> write_instance_tables(const Instances& instances,
                                               const BlockReader& ground, const EnginePlan& plan,
                                               const std::filesystem::path& folder,
                                               const RunOptions& run, Summary& summary);

}  // namespace talus
