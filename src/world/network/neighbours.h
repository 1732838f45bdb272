#pragma once

#include "world/network/network_problem.h"

namespace talus {

/// Adds the limits between ways that are near each other in plan, where one is of `stage` and the
/// other of that or an earlier one. Those that cross keep their headroom. Those that run side by
/// side keep within a step that the room between them can take up.
void add_neighbour_limits(const Network& roads, SolveStage stage, std::span<const uint32_t> numbers,
                          NetworkProblem& problem);

}  // namespace talus
