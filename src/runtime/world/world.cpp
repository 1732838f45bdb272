#include "talus/runtime/world.h"

#include <algorithm>

#include "formats/world_tile.h"
#include "runtime/terrain/read_tile.h"

namespace talus {

std::optional<World> World::open(std::shared_ptr<const TileStore> store) {
  if (!store || !store->table().layers.contains(Layer::world)) return std::nullopt;
  World world;
  try {
    world.materials_ = decode_world_details(store->table().layers.at(Layer::world).details);
  } catch (const Error& error) {
    fail("{}: {}. Build it again.", store->name(), error.what());
  }
  world.tiles_ = store->index(Layer::world);
  world.store_ = std::move(store);
  return world;
}

bool World::has(WorldPart part) const {
  return std::ranges::count(materials_, part, &WorldMaterial::part) > 0;
}

const Box2& World::root() const { return store_->table().layers.at(Layer::world).root; }

WorldTile World::read(TileKey key) const {
  return read_tile(*store_, Layer::world, key,
                   [&](ByteView bytes) { return decode_world_tile(bytes, materials_.size()); });
}

std::vector<RoadEdge> World::edges() const {
  std::vector<RoadEdge> edges;
  for (const TileEntry& entry : tiles_) {
    WorldTile tile = read(entry.key);
    std::ranges::move(tile.edges, std::back_inserter(edges));
  }
  return edges;
}

}  // namespace talus
