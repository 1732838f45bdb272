#pragma once

#include <span>

#include "talus/runtime/terrain.h"

/// Between a terrain's own coordinates and the world's.
namespace talus {

[[nodiscard]] inline Box2 own_area(const Placement& placement, const Box2& area) {
  return {placement.to_own({area.low, 0}), placement.to_own({area.high, 0})};
}

[[nodiscard]] inline Box2 world_area(const Placement& placement, const Box2& area) {
  return {placement.to_world({area.low, 0}), placement.to_world({area.high, 0})};
}

[[nodiscard]] inline float placed_height(const Placement& placement, float own) {
  return static_cast<float>(placement.offset.z + placement.scale.z * own);
}

inline void place_heights(const Placement& placement, std::span<TileEntry> index) {
  for (TileEntry& entry : index) {
    entry.lowest = placed_height(placement, entry.lowest);
    entry.highest = placed_height(placement, entry.highest);
  }
}

}  // namespace talus
