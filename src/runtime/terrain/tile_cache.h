#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/terrain/recent_slots.h"

namespace talus {

/// Decoded tiles for queries, by their position in an index. Safe to use from several threads.
///
/// If every tile fits the budget, none ever leaves, so readers need neither a lock nor a reference
/// count. Otherwise the least recently used leave, unless someone still holds them. A Tile tells
/// its `bytes()`.
template <class Tile>
class TileCache {
 public:
  using Load = std::function<std::shared_ptr<const Tile>(size_t slot)>;

  TileCache(size_t slots, uint64_t total_bytes, uint64_t budget, Load load)
      : budget_(budget), load_(std::move(load)), kept_(total_bytes <= budget ? slots : 0) {}

  /// Lock-free access to each slot's tile, which is null until loaded. Returns null unless every
  /// tile fits the budget.
  [[nodiscard]] const std::atomic<const Tile*>* kept() const {
    return kept_.empty() ? nullptr : kept_.data();
  }

  /// The result must not outlive the cache.
  [[nodiscard]] std::shared_ptr<const Tile> get(size_t slot) const {
    if (!kept_.empty()) {
      if (const Tile* tile = kept_[slot].load(std::memory_order_acquire)) {
        return {std::shared_ptr<const Tile>(), tile};
      }
    } else if (const std::scoped_lock lock(mutex_); const auto* found = recent_.touch(slot)) {
      return *found;
    }
    // Two threads may load one tile, but neither waits for the other's disk.
    return insert(slot, load_(slot));
  }

  /// Null unless the tile is in the cache.
  [[nodiscard]] std::shared_ptr<const Tile> find(size_t slot) const {
    const std::scoped_lock lock(mutex_);
    const auto* found = recent_.touch(slot);
    return found != nullptr ? *found : nullptr;
  }

 private:
  std::shared_ptr<const Tile> insert(size_t slot, std::shared_ptr<const Tile> tile) const {
    const std::scoped_lock lock(mutex_);
    if (const auto* found = recent_.touch(slot)) return *found;
    recent_.add(slot, tile);
    bytes_ += tile->bytes();
    if (!kept_.empty()) kept_[slot].store(tile.get(), std::memory_order_release);
    for (size_t left = recent_.size(); kept_.empty() && bytes_ > budget_ && left > least_tiles;
         --left) {
      if (recent_.oldest().use_count() > 1) {
        recent_.touch_oldest();
        continue;
      }
      bytes_ -= recent_.oldest()->bytes();
      recent_.drop_oldest();
    }
    return tile;
  }

  /// The cache holds at least this many tiles, since one query at a tile corner touches four.
  static constexpr size_t least_tiles = 4;

  uint64_t budget_;
  Load load_;
  mutable std::vector<std::atomic<const Tile*>> kept_;
  mutable std::mutex mutex_;
  mutable RecentSlots<std::shared_ptr<const Tile>> recent_;
  mutable uint64_t bytes_ = 0;
};

}  // namespace talus
