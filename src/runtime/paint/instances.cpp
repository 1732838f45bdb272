#include "talus/runtime/instances.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/instance_tile.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"
#include "store/tile_store.h"

namespace talus {

std::optional<Instances> Instances::open(std::shared_ptr<const TileStore> store) {
  const auto found = store->table().layers.find(Layer::instances);
  if (found == store->table().layers.end()) return std::nullopt;
  Instances instances;
  try {
    instances.kinds_ = decode_instance_details(found->second.details);
  } catch (const Error& error) {
    fail("{}: {}. Paint it again.", store->name(), error.what());
  }
  instances.tiles_ = store->index(Layer::instances);
  instances.root_ = found->second.root;
  instances.store_ = std::move(store);
  return instances;
}

std::optional<Instances> Instances::open(const Terrain& terrain) {
  std::optional<Instances> instances = terrain.store() ? open(terrain.store()) : std::nullopt;
  if (!instances) return instances;
  instances->terrain_ = terrain;
  instances->root_ = world_area(terrain.placement(), instances->root_);
  place_heights(terrain.placement(), instances->tiles_);
  return instances;
}

std::vector<Instance> Instances::read(TileKey key) const {
  std::vector<Instance> instances = read_stored(key);
  if (!terrain_) return instances;
  if (const auto& field = terrain_->data().heightfield) follow_edits(field->now(), instances);
  for (Instance& instance : instances) {
    instance.position = terrain_->placement().to_world(instance.position);
  }
  return instances;
}

std::vector<Instance> Instances::within(const Box2& area) const {
  if (area.empty()) return {};
  // Rounding to the millimetre may have moved a foot out of its tile.
  const glm::dvec2 rounding =
      0.001 * glm::dvec2(terrain_ ? terrain_->placement().scale : glm::dvec3(1));
  const Box2 reach{area.low - rounding, area.high + rounding};
  std::vector<Instance> found;
  // Keys of one level sort from west to east.
  auto tile = std::ranges::partition_point(tiles_, [&](const TileEntry& entry) {
    return tile_box(root_, entry.key).high.x < reach.low.x;
  });
  for (; tile != tiles_.end() && tile_box(root_, tile->key).low.x <= reach.high.x; ++tile) {
    if (!tile_box(root_, tile->key).intersects(reach)) continue;
    std::ranges::copy_if(read(tile->key), std::back_inserter(found), [&](const Instance& instance) {
      return area.contains(instance.position);
    });
  }
  std::ranges::stable_sort(found, {}, &Instance::kind);
  return found;
}

std::vector<Instance> Instances::read_stored(TileKey key) const {
  const std::optional<Bytes> bytes = store_->read(Layer::instances, key);
  if (!bytes) return {};
  try {
    return decode_instance_tile(*bytes, kinds_.size());
  } catch (const Error& error) {
    fail("{}: instance tile {}: {}. The archive is damaged; paint it again.", store_->name(),
         to_string(key), error.what());
  }
}

}  // namespace talus
