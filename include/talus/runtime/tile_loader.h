#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <map>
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

/// When a tile that failed to load is tried again, if it is still wanted.
struct RetryOptions {
  /// Seconds from the first failure to the next try. The delay doubles with each failure.
  double first_delay = 0.5;
  double longest_delay = 30;
  /// The most tries for one tile, or 0 for no limit. 1 turns retries off.
  int most_tries = 0;
  /// The time in seconds. Leave this empty for the system's steady clock.
  std::function<double()> clock;
};

struct LoaderOptions {
  /// Leave this empty to have the loader read tiles on a thread of its own.
  Executor executor;
  /// The most tiles that may be requested and not yet collected. Retries take at most half.
  int most_at_once = 16;
  RetryOptions retry = {};
};

namespace detail {

/// The files that one load has asked tile sources for.
class LoadFiles;
/// Runs a load. If it needs a file that has yet to arrive, it is cut short and this returns false.
[[nodiscard]] bool run_load(std::shared_ptr<LoadFiles>& files, const std::function<void()>& load);
[[nodiscard]] bool have_arrived(const LoadFiles& files);

/// Checks the options, and fills in the executor and the clock.
[[nodiscard]] LoaderOptions completed(LoaderOptions options);
/// The time from which a tile may be tried again, which is infinite if it may not.
[[nodiscard]] double retry_time(const RetryOptions& retry, int failures);

}  // namespace detail

/// Reads tiles on an executor, a few at a time, and hands them back to the thread that asked.
/// Which tiles to keep is for the caller to decide.
///
/// Use it from one thread. It may be destroyed with loads in flight.
template <class Tile, class Key = TileKey>
class TileLoader {
 public:
  /// Runs on the executor, perhaps after the loader has gone, so it must own what it uses.
  ///
  /// It holds no thread while a TileSource answers later. An exception cuts it short, and it is run
  /// again from its start when the file is there. Only a read that has been cut short 32 times
  /// waits instead.
  using Read = std::function<Tile(Key)>;

  struct Arrival {
    Key key{};
    /// Empty if reading threw, and `error` then says why.
    std::optional<Tile> tile;
    std::string error;
  };

  /// Which of a tile's failures in a row `collect` reports.
  enum class Report : bool { first_failure, every_failure };

  /// Throws Error if `most_at_once` is below 1, or a retry option is negative.
  explicit TileLoader(Read read, LoaderOptions options = {})
      : options_(detail::completed(std::move(options))), inbox_(std::make_shared<Inbox>()) {
    inbox_->read = std::move(read);
  }
  TileLoader(const TileLoader&) = delete;
  TileLoader& operator=(const TileLoader&) = delete;
  TileLoader(TileLoader&&) noexcept = default;
  TileLoader& operator=(TileLoader&&) noexcept = default;
  ~TileLoader() = default;

  /// False if the loader is full, or the tile is on its way, or it failed too short a time ago.
  [[nodiscard]] bool would_start(Key key) const {
    if (full() || loading_.contains(key)) return false;
    const auto failed = failed_.find(key);
    return failed == failed_.end() || (retries_ < std::max(options_.most_at_once / 2, 1) &&
                                       options_.retry.clock() >= failed->second.retry_time);
  }

  /// Starts to read a tile if `would_start`. Nothing is queued: ask again each frame, for the most
  /// urgent tiles first.
  void request(Key key) {
    if (!would_start(key)) return;
    start({key, nullptr});
    loading_.insert(key);
    if (failed_.contains(key)) ++retries_;
  }

  /// The loads that have ended since the last call, in the order that they did. It also sends on
  /// those whose files have arrived, so call it every frame. Never waits.
  [[nodiscard]] std::vector<Arrival> collect(Report report = Report::first_failure) {
    resume();
    std::vector<Arrival> ended;
    {
      const std::scoped_lock lock(inbox_->mutex);
      ended.swap(inbox_->arrivals);
    }
    std::vector<Arrival> arrivals;
    for (Arrival& arrival : ended) {
      record(arrival);
      if (failures(arrival.key) <= 1 || report == Report::every_failure)
        arrivals.push_back(std::move(arrival));
    }
    return arrivals;
  }

  [[nodiscard]] bool full() const { return std::ssize(loading_) >= options_.most_at_once; }
  /// Every tile that was started has been collected, but for retries, which may never end.
  [[nodiscard]] bool idle() const { return std::ssize(loading_) == retries_ && !full(); }

  /// How often the tile has failed since it last loaded.
  [[nodiscard]] int failures(Key key) const {
    const auto failed = failed_.find(key);
    return failed == failed_.end() ? 0 : failed->second.count;
  }
  /// Whether the tile has failed, and has tries left.
  [[nodiscard]] bool will_retry(Key key) const {
    const int count = failures(key);
    return count > 0 && count != options_.retry.most_tries;
  }

 private:
  struct Load {
    Key key;
    std::shared_ptr<detail::LoadFiles> files;
  };
  /// What loads share with the loader.
  struct Inbox {
    Read read;
    std::mutex mutex;
    std::vector<Arrival> arrivals;
    std::vector<Load> awaiting_files;
  };
  struct Failures {
    int count = 0;
    double retry_time = 0;
  };

  void start(Load load) {
    options_.executor([inbox = inbox_, load = std::move(load)]() mutable {
      Arrival arrival{load.key, std::nullopt, {}};
      const bool ended = detail::run_load(load.files, [&] {
        try {
          arrival.tile.emplace(inbox->read(load.key));
        } catch (const std::exception& error) {
          arrival.error = error.what();
        }
      });
      const std::scoped_lock lock(inbox->mutex);
      if (ended) {
        inbox->arrivals.push_back(std::move(arrival));
      } else {
        inbox->awaiting_files.push_back(std::move(load));
      }
    });
  }

  /// Done here, so that the executor is never called on a source's thread.
  void resume() {
    std::unique_lock lock(inbox_->mutex);
    std::vector<Load>& waiting = inbox_->awaiting_files;
    for (size_t next = 0, left = waiting.size(); left > 0; --left) {
      if (!detail::have_arrived(*waiting[next].files)) {
        ++next;
        continue;
      }
      Load load = waiting[next];
      lock.unlock();
      start(std::move(load));
      lock.lock();
      waiting.erase(waiting.begin() + static_cast<std::ptrdiff_t>(next));
    }
  }

  void record(const Arrival& arrival) {
    loading_.erase(arrival.key);
    if (failed_.contains(arrival.key)) --retries_;
    if (arrival.tile) {
      failed_.erase(arrival.key);
    } else {
      Failures& failed = failed_[arrival.key];
      failed.retry_time = detail::retry_time(options_.retry, ++failed.count);
    }
  }

  LoaderOptions options_;
  std::shared_ptr<Inbox> inbox_;
  std::set<Key> loading_;
  /// How many of those have failed before.
  int retries_ = 0;
  std::map<Key, Failures> failed_;
};

}  // namespace talus
