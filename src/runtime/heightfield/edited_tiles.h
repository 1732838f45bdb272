#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "runtime/heightfield/height_tiles.h"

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
    if (const std::scoped_lock lock(mutex_); const Item* item = touch(slot)) {
      if (item->version == version) return item->tile;
    }
    Shared tile = make();
    const std::scoped_lock lock(mutex_);
    if (Item* item = touch(slot)) {
      if (item->version < version) *item = {slot, version, tile};
      return tile;
    }
    recent_.push_front({slot, version, tile});
    places_[slot] = recent_.begin();
    if (recent_.size() > most_tiles_) {
      places_.erase(recent_.back().slot);
      recent_.pop_back();
    }
    return tile;
  }

 private:
  struct Item {
    size_t slot;
    uint64_t version;
    Shared tile;
  };

  Item* touch(size_t slot) {
    const auto found = places_.find(slot);
    if (found == places_.end()) return nullptr;
    recent_.splice(recent_.begin(), recent_, found->second);
    return &*found->second;
  }

  uint64_t most_tiles_;
  std::mutex mutex_;
  std::list<Item> recent_;
  std::unordered_map<size_t, std::list<Item>::iterator> places_;
};

}  // namespace talus
