#pragma once

#include <memory>

#include "formats/height_tile.h"
#include "geometry/coverage/canvas.h"
#include "runtime/terrain/tile_cache.h"
#include "store/tile_store.h"

namespace talus::painting {

/// The finest tiles of a heightfield, with the latest kept decoded. Painting needs their exact
/// codes, under holes too, which the runtime's samples lack. Safe to use from several threads.
class FinestHeights {
 public:
  /// Throws an Error that names the terrain if it has no heightfield.
  explicit FinestHeights(std::shared_ptr<const TileStore> store);

  [[nodiscard]] const TileStore& store() const { return *store_; }
  [[nodiscard]] const HeightfieldLayout& layout() const { return layout_; }
  [[nodiscard]] SampleWindow window(TileKey key) const;

  /// The result must not outlive this object.
  [[nodiscard]] std::shared_ptr<const HeightTile> tile(TileKey key) const;

  /// Writes a tile's codes, and `apron` more (at most a tile's) all round, into `codes` from its
  /// first row and column. Past the terrain's edge the ground goes on as it was sloping.
  void read_around(TileKey key, int apron, Grid<int32_t>& codes) const;

 private:
  struct Decoded : HeightTile {
    [[nodiscard]] static constexpr uint64_t bytes() {
      return sizeof(int32_t) * height_tile_samples * height_tile_samples;
    }
  };

  std::shared_ptr<const TileStore> store_;
  HeightfieldLayout layout_;
  int depth_;
  glm::uvec2 tile_count_;
  /// Row by row.
  TileCache<Decoded> cache_;
};

}  // namespace talus::painting
