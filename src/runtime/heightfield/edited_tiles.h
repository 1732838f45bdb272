#pragma once

#include <memory>
#include <mutex>

#include "runtime/heightfield/height_tiles.h"
#include "runtime/terrain/recent_slots.h"

namespace talus {

/// Whole tiles with their edits, for queries. It keeps the newest version of each, and the least
/// recently used leave; they can always be made again. Safe to use from several threads.
class EditedTiles {
 public:
  using Shared = std::shared_ptr<const HeightSamples>;

  explicit EditedTiles(uint64_t budget)
      : most_tiles_(std::max<uint64_t>(budget / HeightSamples::bytes(), 4)) {}

  /// Calls `make()`, with no lock held, unless it has this version of the tile.
  template <class Make>
  [[nodiscard]] Shared get(size_t slot, uint64_t version, const Make& make) {
    if (const std::scoped_lock lock(mutex_); const Item* item = recent_.touch(slot)) {
      if (item->version == version) return item->tile;
    }
    Shared tile = make();
    const std::scoped_lock lock(mutex_);
    if (Item* item = recent_.touch(slot)) {
      if (item->version < version) *item = {version, tile};
      return tile;
    }
    recent_.add(slot, {version, tile});
    if (recent_.size() > most_tiles_) recent_.drop_oldest();
    return tile;
  }

 private:
  struct Item {
    uint64_t version;
    Shared tile;
  };

  uint64_t most_tiles_;
  std::mutex mutex_;
  RecentSlots<Item> recent_;
};

}  // namespace talus
