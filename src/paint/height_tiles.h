#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "archive/tile_store.h"
#include "formats/height_tile.h"
#include "geometry/coverage/canvas.h"

namespace talus::painting {

/// The finest tiles of a heightfield, with the latest kept decoded. Safe to use from several
/// threads.
class HeightTiles {
 public:
  /// Throws an Error that names the terrain if it has no heightfield.
  explicit HeightTiles(std::shared_ptr<const TileStore> store);

  [[nodiscard]] const TileStore& store() const { return *store_; }
  [[nodiscard]] const HeightfieldLayout& layout() const { return layout_; }
  [[nodiscard]] SampleWindow window(TileKey key) const;

  [[nodiscard]] std::shared_ptr<const HeightTile> tile(TileKey key) const;

  /// Writes a tile's codes, and `apron` more (at most a tile's) all round, into `codes` from its
  /// first row and column. Past the terrain's edge the ground goes on as it was sloping.
  void read_around(TileKey key, int apron, Grid<int32_t>& codes) const;

 private:
  [[nodiscard]] Bytes bytes(TileKey key) const;

  std::shared_ptr<const TileStore> store_;
  HeightfieldLayout layout_;
  mutable std::mutex mutex_;
  /// The latest used first.
  mutable std::list<std::pair<TileKey, std::shared_ptr<const HeightTile>>> kept_;
};

}  // namespace talus::painting
