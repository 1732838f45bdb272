#include "talus/runtime/world.h"

#include <algorithm>
#include <glm/geometric.hpp>

#include "formats/world_tile.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/read_tile.h"

namespace talus {
namespace {

void place_world_tile(const Placement& placement, WorldTile& tile) {
  tile.origin = placement.to_world(tile.origin);
  for (RoadEdge& edge : tile.edges) {
    for (glm::dvec3& point : edge.points) point = placement.to_world(point);
    edge.width *= (placement.scale.x + placement.scale.y) / 2;
  }
  if (placement.scale == glm::dvec3(1)) return;
  const glm::vec3 scale(placement.scale);
  for (WorldMesh& mesh : tile.meshes) {
    for (glm::vec3& position : mesh.positions) position *= scale;
    for (glm::vec3& normal : mesh.normals) normal = glm::normalize(normal / scale);
  }
}

}  // namespace

std::optional<World> World::open(std::shared_ptr<const TileStore> store) {
  if (!store || !store->table().layers.contains(Layer::world)) return std::nullopt;
  World world;
  try {
    world.materials_ = decode_world_details(store->table().layers.at(Layer::world).details);
  } catch (const Error& error) {
    fail("{}: {}. Build it again.", store->name(), error.what());
  }
  world.tiles_ = store->index(Layer::world);
  world.root_ = store->table().layers.at(Layer::world).root;
  world.store_ = std::move(store);
  return world;
}

std::optional<World> World::open(const Terrain& terrain) {
  std::optional<World> world = open(terrain.store());
  if (!world) return world;
  world->placement_ = terrain.placement();
  world->root_ = world_area(terrain.placement(), world->root_);
  place_heights(terrain.placement(), world->tiles_);
  return world;
}

bool World::has(WorldPart part) const {
  return std::ranges::count(materials_, part, &WorldMaterial::part) > 0;
}

WorldTile World::read(TileKey key) const {
  WorldTile tile = read_tile(*store_, Layer::world, key, [&](ByteView bytes) {
    return decode_world_tile(bytes, materials_.size());
  });
  place_world_tile(placement_, tile);
  return tile;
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
