#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "talus/core/error.h"
#include "talus/core/tile_key.h"

/// Reading tiles in the background. The streams do it for the ground; use it directly for layers
/// whose tiles you choose yourself, such as Instances and Polygons.
namespace talus {

/// Runs a tile load exactly once, now or later, on any thread. If it runs loads immediately, its
/// caller waits for the disk.
using Executor = std::function<void(std::function<void()> load)>;

/// An executor with `count` threads, which start loads in order. Its copies share them. When the
/// last copy goes, it waits for the loads that have begun and drops the others.
/// Throws Error if `count` is below 1.
[[nodiscard]] Executor load_threads(int count);

struct LoaderOptions {
  /// Leave this empty to have the loader read tiles on a thread of its own.
  Executor executor;
  /// The most tiles that may be requested and not yet collected.
  int most_at_once = 16;
};

/// Reads tiles on an executor, a few at a time, and hands them back to the thread that asked.
/// Which tiles to keep is for the caller to decide.
///
/// Use it from one thread. It may be destroyed with loads in flight.
template <class Tile, class Key = TileKey>
class TileLoader {
 public:
  /// Runs on the executor, perhaps after the loader has gone, so it must own what it uses.
  using Read = std::function<Tile(Key)>;

  struct Arrival {
    Key key{};
    /// Empty if reading threw, and `error` then says why.
    std::optional<Tile> tile;
    std::string error;
  };

  /// Throws Error if `most_at_once` is below 1.
  explicit TileLoader(Read read, LoaderOptions options = {})
      : options_(std::move(options)), inbox_(std::make_shared<Inbox>()) {
    if (options_.most_at_once < 1) throw Error("a loader's most_at_once must be at least 1.");
    if (!options_.executor) options_.executor = load_threads(1);
    inbox_->read = std::move(read);
  }
  TileLoader(const TileLoader&) = delete;
  TileLoader& operator=(const TileLoader&) = delete;
  TileLoader(TileLoader&&) noexcept = default;
  TileLoader& operator=(TileLoader&&) noexcept = default;
  ~TileLoader() = default;

  /// Starts to read a tile, unless the loader is full, or the tile is on its way or has failed
  /// before. Nothing is queued: ask again each frame, for the most urgent tiles first.
  void request(Key key) {
    if (full() || loading_.contains(key) || failed_.contains(key)) return;
    options_.executor([inbox = inbox_, key] {
      Arrival arrival{key, std::nullopt, {}};
      try {
        arrival.tile.emplace(inbox->read(key));
      } catch (const std::exception& error) {
        arrival.error = error.what();
      }
      const std::scoped_lock lock(inbox->mutex);
      inbox->arrivals.push_back(std::move(arrival));
    });
    loading_.insert(key);
  }

  /// The loads that have ended since the last call, in the order that they did. Never waits.
  [[nodiscard]] std::vector<Arrival> collect() {
    std::vector<Arrival> arrivals;
    {
      const std::scoped_lock lock(inbox_->mutex);
      arrivals.swap(inbox_->arrivals);
    }
    for (const Arrival& arrival : arrivals) {
      loading_.erase(arrival.key);
      if (!arrival.tile) failed_.insert(arrival.key);
    }
    return arrivals;
  }

  [[nodiscard]] bool full() const { return std::ssize(loading_) >= options_.most_at_once; }
  /// Every tile that was started has been collected.
  [[nodiscard]] bool idle() const { return loading_.empty(); }

 private:
  /// What loads share with the loader.
  struct Inbox {
    Read read;
    std::mutex mutex;
    std::vector<Arrival> arrivals;
  };

  LoaderOptions options_;
  std::shared_ptr<Inbox> inbox_;
  std::set<Key> loading_;
  std::set<Key> failed_;
};

}  // namespace talus
