#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "verify/inspection.h"

namespace talus::checks {

/// What lies along the four sides of the mesh tiles that were looked at lately, so that a tile is
/// seldom decoded again for its neighbours. Safe to use from several threads.
template <class Item>
class BorderCache {
 public:
  using Borders = std::array<std::vector<Item>, 4>;
  using Extract = std::function<Borders(const MeshTile&)>;

  BorderCache(const Inspection& inspection, Extract extract)
      : inspection_(inspection), extract_(std::move(extract)) {}

  /// Null for a damaged tile. `decoded` saves reading it.
  std::shared_ptr<const Borders> get(TileKey key, const MeshTile* decoded = nullptr) {
    std::unique_lock lock(mutex_);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    lock.unlock();
    const std::optional<MeshTile> read =
        decoded == nullptr ? inspection_.mesh_if_sound(key) : std::nullopt;
    if (read) decoded = &*read;
    if (decoded == nullptr) return nullptr;
    const auto borders = std::make_shared<const Borders>(extract_(*decoded));

    lock.lock();
    if (bytes_ > capacity) {
      known_.clear();
      bytes_ = 0;
    }
    for (const std::vector<Item>& side : *borders) bytes_ += 64 + side.capacity() * sizeof(Item);
    known_[key] = borders;
    return borders;
  }

 private:
  static constexpr size_t capacity = size_t{48} << 20;

  const Inspection& inspection_;
  Extract extract_;
  std::mutex mutex_;
  std::unordered_map<TileKey, std::shared_ptr<const Borders>> known_;
  size_t bytes_ = 0;
};

}  // namespace talus::checks
