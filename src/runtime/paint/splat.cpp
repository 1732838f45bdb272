#include "talus/runtime/splat.h"

#include "archive/tile_store.h"
#include "core/fail.h"
#include "formats/splat_tile.h"

namespace talus {

std::optional<Splatmaps> Splatmaps::open(const std::filesystem::path& terrain) {
  return open(TileStore::open(terrain));
}

std::optional<Splatmaps> Splatmaps::open(std::shared_ptr<const TileStore> store) {
  const auto found = store->table().layers.find(Layer::splat);
  if (found == store->table().layers.end()) return std::nullopt;
  Splatmaps splatmaps;
  try {
    splatmaps.layers_ = decode_splat_details(found->second.details);
  } catch (const Error& error) {
    fail("{}: {}. Paint it again.", store->path().string(), error.what());
  }
  splatmaps.store_ = std::move(store);
  return splatmaps;
}

const Box2& Splatmaps::root() const { return store_->table().layers.at(Layer::splat).root; }

int Splatmaps::finest_level() const {
  return static_cast<int>(store_->table().layers.at(Layer::splat).levels.size()) - 1;
}

std::optional<SplatTile> Splatmaps::read(TileKey key) const {
  const std::optional<Bytes> bytes = store_->read(Layer::splat, key);
  if (!bytes) return std::nullopt;
  try {
    SplatTile tile = decode_splat_tile(*bytes);
    if (tile.layers.size() != layers_.size()) {
      fail("it has {} layers, but the terrain has {}", tile.layers.size(), layers_.size());
    }
    return tile;
  } catch (const Error& error) {
    fail("{}: splat tile {}: {}. The archive is damaged; paint it again.", store_->path().string(),
         to_string(key), error.what());
  }
}

}  // namespace talus
