#pragma once

#include "world/network/network.h"

namespace talus {

/// For each link, whether the water runs against the way that it is drawn. Each river system
/// drains to its lowest end, and to any other that it clearly falls to. `ground` has a height or
/// NaN for each station.
[[nodiscard]] std::vector<bool> runs_backwards(const Network& rivers,
                                               std::span<const double> ground);

}  // namespace talus
