#pragma once

#include <memory>

#include "runtime/heightfield/height_tiles.h"
#include "runtime/terrain/tile_cache.h"
#include "talus/formats/paint_tiles.h"

namespace talus {

/// A heightfield's paint before any edit, by the slots of its tiles. Safe to use from several
/// threads.
class StoredPaint {
 public:
  /// Null if the store has no paint for these tiles. Both must outlive the result. Its two caches
  /// take up to `cache_bytes` each.
  [[nodiscard]] static std::unique_ptr<StoredPaint> open(
      const HeightTiles& tiles, const std::shared_ptr<const TileStore>& store,
      uint64_t cache_bytes);
  /// The first of `layers` covers everything.
  [[nodiscard]] static std::unique_ptr<StoredPaint> plain(size_t layers);

  [[nodiscard]] std::shared_ptr<const SplatTile> tile(size_t slot) const;
  /// The layer with most weight.
  [[nodiscard]] int material(size_t slot, glm::ivec2 texel) const {
    return plain_ ? 0 : strongest_->get(slot)->layers(texel.x, texel.y);
  }

 private:
  struct Weights : SplatTile {
    [[nodiscard]] uint64_t bytes() const;
  };
  /// Most queries want only this, which is much smaller.
  struct StrongestLayers {
    Grid<uint8_t> layers;
    [[nodiscard]] uint64_t bytes() const { return layers.values().size(); }
  };

  std::shared_ptr<const SplatTile> plain_;
  std::unique_ptr<TileCache<Weights>> weights_;
  std::unique_ptr<TileCache<StrongestLayers>> strongest_;
};

}  // namespace talus
