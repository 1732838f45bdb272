#pragma once

#include <algorithm>
#include <cstdint>

namespace talus {

/// How much of the sources a cell's results depend on. Each includes those before it.
enum class Reach : uint8_t {
  /// What lies under the cell.
  own,
  /// The surroundings, from which voids are filled.
  near,
  /// The outer edge of each source, from which the ground runs out.
  edge,
  all,
};

inline void widen(Reach& reach, Reach needed) { reach = std::max(reach, needed); }

}  // namespace talus
