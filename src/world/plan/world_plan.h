#pragma once

#include "formats/height_tile.h"
#include "world/buildings/building.h"
#include "world/earthworks/shaped_ground.h"
#include "world/network/pavement.h"
#include "world/water/waters.h"

namespace talus {

/// Metres round a terrain in which roads and rivers are solved too, so that its neighbours agree.
inline constexpr double world_margin = 1500;

/// The memory for the tiles of a terrain that a world is planned or built on.
[[nodiscard]] inline uint64_t planning_cache(const RunOptions& run) {
  return run.memory > 0 ? run.memory / 8 : TerrainOptions().cache_bytes;
}

/// Every height that a recipe's roads, water and buildings get before the ground is shaped. Its
/// parts point into each other and into the rules.
struct WorldPlan {
  /// `survey` is the unshaped ground, under `layout` and the margin round it. The finest source
  /// has heights `source_detail` metres apart.
  WorldPlan(const WorldRules& given, const Terrain& survey, const HeightfieldLayout& layout,
            double source_detail, Summary& summary, const RunOptions& run);
  WorldPlan(const WorldPlan&) = delete;
  WorldPlan& operator=(const WorldPlan&) = delete;
  ~WorldPlan() = default;

  const WorldRules& rules;
  /// The terrain's extent, and the greater of its spacings.
  Box2 extent;
  double spacing;

  Network roads;
  /// Of the built ways that have earthworks.
  Pavement pavement;
  Waters waters;
  std::vector<Facet> water_surface;
  std::vector<Building> buildings;
  ShapedGround ground;

  /// Metres beyond a portal that its ground is cleared for.
  [[nodiscard]] double portal_length() const { return 1.5 * spacing; }
};

}  // namespace talus
