#include "runtime/heightfield/stored_paint.h"

#include "formats/splat_tile.h"
#include "runtime/terrain/read_tile.h"

namespace talus {
namespace {

Grid<uint8_t> strongest_layers(const SplatTile& tile) {
  Grid<uint8_t> strongest(SplatTile::side, SplatTile::side);
  std::vector<uint8_t> most(strongest.values().size());
  for (size_t layer = 0; layer < tile.layers.size(); ++layer) {
    const std::span<const uint8_t> weights = tile.layers[layer].values();
    for (size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] <= most[i]) continue;
      most[i] = weights[i];
      strongest.values()[i] = static_cast<uint8_t>(layer);
    }
  }
  return strongest;
}

}  // namespace

uint64_t StoredPaint::Weights::bytes() const {
  uint64_t total = 0;
  for (const Grid<uint8_t>& layer : layers) total += layer.values().size();
  return total;
}

std::unique_ptr<StoredPaint> StoredPaint::open(const HeightTiles& tiles,
                                               const std::shared_ptr<const TileStore>& store,
                                               uint64_t cache_bytes) {
  const auto splat = store->table().layers.find(Layer::splat);
  // Paint that was made for a different heightfield is ignored, since its tiles lie in other
  // places.
  if (splat == store->table().layers.end() || splat->second.root != tiles.layout.root()) {
    return nullptr;
  }
  const auto read = [&tiles, store](size_t slot) {
    return read_tile(*store, Layer::splat, tiles.index[slot].key, decode_splat_tile);
  };
  const size_t slots = tiles.index.size();
  const uint64_t layer_bytes = slots * SplatTile::side * SplatTile::side;
  auto paint = std::make_unique<StoredPaint>();
  paint->weights_ = std::make_unique<TileCache<Weights>>(
      slots, layer_bytes * max_splat_layers, cache_bytes,
      [read](size_t slot) { return std::make_shared<Weights>(Weights{read(slot)}); });
  paint->strongest_ = std::make_unique<TileCache<StrongestLayers>>(
      slots, layer_bytes, cache_bytes, [read, weights = paint->weights_.get()](size_t slot) {
        const auto held = weights->find(slot);
        return std::make_shared<StrongestLayers>(
            StrongestLayers{held ? strongest_layers(*held) : strongest_layers(read(slot))});
      });
  return paint;
}

std::unique_ptr<StoredPaint> StoredPaint::plain(size_t layers) {
  auto tile = std::make_shared<SplatTile>();
  tile->layers.resize(layers);
  tile->layers[0] = {SplatTile::side, SplatTile::side, 255};
  auto paint = std::make_unique<StoredPaint>();
  paint->plain_ = std::move(tile);
  return paint;
}

std::shared_ptr<const SplatTile> StoredPaint::tile(size_t slot) const {
  if (plain_) return plain_;
  return weights_->get(slot);
}

}  // namespace talus
