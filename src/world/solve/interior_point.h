#pragma once

#include "world/solve/height_problem.h"

namespace talus {

/// The heights of least cost, for a problem with none that is fixed and every guess zero.
[[nodiscard]] std::vector<double> minimise_cost(HeightProblem problem, const RunOptions& run);

}  // namespace talus
