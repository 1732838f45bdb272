#include "talus/runtime/splat.h"

#include <algorithm>

#include "core/fail.h"
#include "formats/splat_tile.h"
#include "runtime/terrain/placing.h"
#include "runtime/terrain/terrain_data.h"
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
  splatmaps.root_ = found->second.root;
  splatmaps.finest_level_ = static_cast<int>(found->second.levels.size()) - 1;
  splatmaps.store_ = std::move(store);
  return splatmaps;
}

std::optional<Splatmaps> Splatmaps::open(const Terrain& terrain) {
  std::optional<Splatmaps> splatmaps;
  if (const auto& field = terrain.data().heightfield; field && field->is_painted()) {
    splatmaps = Splatmaps();
    splatmaps->terrain_ = terrain;
    splatmaps->root_ = field->tiles().layout.root();
    splatmaps->finest_level_ = field->tiles().depth;
    splatmaps->layers_ = terrain.materials();
  } else if (terrain.store()) {
    splatmaps = open(terrain.store());
  }
  if (splatmaps) splatmaps->root_ = world_area(terrain.placement(), splatmaps->root_);
  return splatmaps;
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
  std::optional<SplatTile> tile = read_unfolded(key);
  if (!tile) return tile;
  for (const auto& [from, into] : folds_) {
    Grid<uint8_t>& sum = tile->layers[into];
    const std::span<const uint8_t> weights = tile->layers[from].values();
    if (sum.empty() && !weights.empty()) sum = {SplatTile::side, SplatTile::side};
    std::ranges::transform(weights, sum.values(), sum.values().begin(), std::plus<uint8_t>());
    tile->layers.erase(tile->layers.begin() + static_cast<ptrdiff_t>(from));
  }
  return tile;
}

std::optional<SplatTile> Splatmaps::read_unfolded(TileKey key) const {
  if (terrain_) {
    const Heightfield& field = *terrain_->data().heightfield;
    if (!field.tiles().layout.has_tile(key)) return std::nullopt;
    return *field.paint(key);
  }
  const std::optional<Bytes> bytes = store_->read(Layer::splat, key);
  if (!bytes) return std::nullopt;
  try {
    SplatTile tile = decode_splat_tile(*bytes);
    if (const size_t stored = layers_.size() + folds_.size(); tile.layers.size() != stored) {
      fail("it has {} layers, but the terrain has {}", tile.layers.size(), stored);
    }
    return tile;
  } catch (const Error& error) {
    fail("{}: splat tile {}: {}. The archive is damaged; paint it again.", store_->name(),
         to_string(key), error.what());
  }
}

}  // namespace talus
