#pragma once

#include <future>
#include <map>
#include <set>

#include "talus/core/error.h"
#include "talus/core/summary.h"
#include "talus/core/tile_key.h"
#include "viewer/draw/frame.h"

namespace talus::viewer {

/// Reads a few tiles at a time, for the layers that the runtime does not stream itself. A tile that
/// fails becomes a warning, and is not tried again.
template <class Tile, class Key = TileKey>
class TileLoads {
 public:
  TileLoads(Loading loading, Summary& summary) : loading_(loading), summary_(summary) {}

  /// Starts `read` unless the tile is under way or enough others are. Ask again each frame.
  template <class Read>
  void request(Key key, const Read& read) {
    const bool background = loading_ == Loading::background;
    if (pending_.size() >= (background ? 4U : 32U) || pending_.contains(key)) return;
    if (failed_.contains(key)) return;
    pending_[key] = std::async(background ? std::launch::async : std::launch::deferred, read);
  }

  /// Calls take(key, tile) for each that has finished.
  template <class Take>
  void collect(const Take& take) {
    for (auto load = pending_.begin(); load != pending_.end();) {
      if (load->second.wait_for(std::chrono::seconds(0)) == std::future_status::timeout) {
        ++load;
        continue;
      }
      try {
        take(load->first, load->second.get());
      } catch (const Error& error) {
        summary_.warn(error.what());
        failed_.insert(load->first);
      }
      load = pending_.erase(load);
    }
  }

  [[nodiscard]] bool idle() const { return pending_.empty(); }

 private:
  Loading loading_;
  Summary& summary_;
  std::map<Key, std::future<Tile>> pending_;
  std::set<Key> failed_;
};

}  // namespace talus::viewer
