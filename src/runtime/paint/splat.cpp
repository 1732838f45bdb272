#include "talus/runtime/splat.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/splat_tile.h"
#include "store/tile_store.h"

namespace talus {

std::optional<Splatmaps> Splatmaps::open(std::shared_ptr<const TileStore> store) {
  const auto found = store->table().layers.find(Layer::splat);
  if (found == store->table().layers.end()) return std::nullopt;
  Splatmaps splatmaps;
  try {
    splatmaps.layers_ = decode_splat_details(found->second.details);
  } catch (const Error& error) {
    fail("{}: {}. Paint it again.", store->name(), error.what());
  }
  splatmaps.store_ = std::move(store);
  return splatmaps;
}

const Box2& Splatmaps::root() const { return store_->table().layers.at(Layer::splat).root; }

int Splatmaps::finest_level() const {
  return static_cast<int>(store_->table().layers.at(Layer::splat).levels.size()) - 1;
}

Splatmaps Splatmaps::with_fewer_layers(size_t most) const {
  Splatmaps fewer = *this;
  std::vector<Material>& layers = fewer.layers_;
  for (size_t i = layers.size(); i-- > 0 && layers.size() > most;) {
    const auto into = std::ranges::find(layers, stand_in_layer(layers[i].name), &Material::name);
    if (into == layers.end()) continue;
    fewer.folds_.emplace_back(i, into - layers.begin());
    layers.erase(layers.begin() + static_cast<ptrdiff_t>(i));
  }
  return fewer;
}

std::optional<SplatTile> Splatmaps::read(TileKey key) const {
  const std::optional<Bytes> bytes = store_->read(Layer::splat, key);
  if (!bytes) return std::nullopt;
  try {
    SplatTile tile = decode_splat_tile(*bytes);
    if (const size_t stored = layers_.size() + folds_.size(); tile.layers.size() != stored) {
      fail("it has {} layers, but the terrain has {}", tile.layers.size(), stored);
    }
    for (const auto& [from, into] : folds_) {
      Grid<uint8_t>& sum = tile.layers[into];
      const std::span<const uint8_t> weights = tile.layers[from].values();
      if (sum.empty() && !weights.empty()) sum = {SplatTile::side, SplatTile::side};
      std::ranges::transform(weights, sum.values(), sum.values().begin(), std::plus<uint8_t>());
      tile.layers.erase(tile.layers.begin() + static_cast<ptrdiff_t>(from));
    }
    return tile;
  } catch (const Error& error) {
    fail("{}: splat tile {}: {}. The archive is damaged; paint it again.", store_->name(),
         to_string(key), error.what());
  }
}

}  // namespace talus
