#pragma once

#include <mutex>
#include <unordered_map>

#include "formats/height_tile.h"
#include "store/tile_store.h"

namespace talus {

/// Where a heightfield has ground that no source measured. Only its finest tiles say so, and this
/// asks them for the coarser ones. Safe to use from several threads.
class InventedSamples {
 public:
  InventedSamples(const TileStore& store, HeightfieldLayout layout)
      : store_(store), layout_(std::move(layout)) {}

  /// 1 for each invented sample among `size` of a tile's samples from `first` on.
  [[nodiscard]] Grid<uint8_t> window(TileKey key, glm::ivec2 first, glm::ivec2 size) const;

 private:
  /// Empty if none are invented, and one sample if all are.
  [[nodiscard]] Grid<uint8_t> of_finest(TileKey key) const;

  const TileStore& store_;
  HeightfieldLayout layout_;
  mutable std::mutex mutex_;
  /// The tiles that are all of one kind, which need not be read twice.
  mutable std::unordered_map<TileKey, bool> uniform_;
};

}  // namespace talus
