#pragma once

#include "talus/formats/paint_tiles.h"
#include "talus/runtime/world.h"

namespace talus::painting {

/// The world's tiles over a box.
[[nodiscard]] std::vector<TileKey> world_tiles_over(const World& world, const Box2& box);

/// Takes out those that would stand on a road, in water, in a building or under a low deck.
void clear_built_ground(const World& world, const Box2& box, std::vector<Instance>& instances);

}  // namespace talus::painting
