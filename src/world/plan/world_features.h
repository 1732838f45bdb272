#pragma once

#include "world/buildings/building.h"
#include "world/water/waters.h"

namespace talus {

/// What the rules take from the map, in the terrain's coordinates.
struct WorldFeatures {
  std::vector<Way> roads;
  std::vector<Way> rivers;
  std::vector<WaterBody> water;
  std::vector<Building> buildings;
  /// For each shape rule.
  std::vector<std::vector<Polygon>> areas;
};

/// Reads each source once, near `area` of `crs`. `rules` must outlive the result.
[[nodiscard]] WorldFeatures read_world_features(const WorldRules& rules, const std::string& crs,
                                                const Box2& area, double sea_level,
                                                Summary& summary, const RunOptions& run);

}  // namespace talus
