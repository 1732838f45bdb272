#include "talus/runtime/instances.h"

#include "core/fail.h"
#include "formats/instance_tile.h"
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
  instances.store_ = std::move(store);
  return instances;
}

const Box2& Instances::root() const { return store_->table().layers.at(Layer::instances).root; }

std::vector<Instance> Instances::read(TileKey key) const {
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
