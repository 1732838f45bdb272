#pragma once

#include "world/network/network_problem.h"

namespace talus {

/// Adds a height for each station, with all that one stage of the roads asks of them. Those of
/// earlier stages are fixed. Returns their numbers.
[[nodiscard]] std::vector<uint32_t> add_road_terms(const Network& roads, SolveStage stage,
                                                   const Terrain& ground, NetworkProblem& problem);

/// Solves one stage alone.
void solve_road_stage(Network& roads, SolveStage stage, const Terrain& ground,
                      const RunOptions& run);

}  // namespace talus
