#pragma once

#include "world/meshes/world_chunks.h"
#include "world/plan/world_plan.h"

namespace talus {

/// Adds the roads, railways, bridges and tunnels. `ground` is the shaped terrain.
void add_road_meshes(const WorldPlan& plan, const Terrain& ground, WorldChunks& chunks);

/// The space that traffic needs over `share` of each road's width.
[[nodiscard]] Prisms clearways(const Pavement& pavement, double share);

}  // namespace talus
