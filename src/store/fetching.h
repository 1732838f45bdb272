#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "core/bytes.h"
#include "talus/runtime/tile_source.h"

/// Reading a TileSource's files as if it always answered at once.
///
/// Decoders simply read what they need. Outside a load, a late answer is waited for. Inside one,
/// the load is cut short and run again later, so nothing has to foresee which files it will read.
namespace talus {
namespace detail {

/// One file that a source has been asked for. Safe to use from several threads.
class Fetch {
 public:
  /// Only the first call counts. Neither bytes nor a failure means that the file is absent.
  void answer(std::optional<Bytes> bytes, std::optional<std::string> failure);
  [[nodiscard]] bool answered() const;
  /// Throws Error if it waits for a loader that has gone.
  void wait(const TileSource& source) const;

  /// Both are settled once it is answered.
  std::optional<Bytes> bytes;
  std::optional<std::string> failure;

 private:
  mutable std::mutex mutex_;
  mutable std::condition_variable wake_;
  bool answered_ = false;
};

class LoadFiles {
 public:
  /// Whether `load` ran to its end without missing a file.
  [[nodiscard]] bool run(const std::function<void()>& load);
  [[nodiscard]] bool have_arrived() const;
  /// Waits until they have, and starts the count of runs afresh.
  void wait();

  /// The load's fetch of this file, which is started if need be. Unless `keep` is set, one that is
  /// answered at once is not held for the next run.
  std::shared_ptr<Fetch> fetch(const std::shared_ptr<const TileSource>& source,
                               const std::string& file, bool keep);
  /// Throws, unless the load has been run so often that waiting is better.
  void cut_short();

 private:
  std::map<std::pair<std::shared_ptr<const TileSource>, std::string>, std::shared_ptr<Fetch>> held_;
  int runs_ = 0;
  bool was_cut_short_ = false;
};

/// Runs a loader's job. Once `loader` has expired, the job fails rather than wait for a file: the
/// thread that pumps the source may be the one that waits for the job to end.
void run_for_loader(const std::weak_ptr<const void>& loader, const std::function<void()>& job);

}  // namespace detail

/// A file on its way from a source. Make several before reading any, and they travel together.
class PendingFile {
 public:
  PendingFile(std::shared_ptr<const TileSource> source, std::string file);

  /// Nothing if it is absent. Throws an Error that names the source and the file if it failed.
  [[nodiscard]] std::optional<Bytes> take() &&;

 private:
  std::shared_ptr<const TileSource> source_;
  std::string file_;
  std::shared_ptr<detail::Fetch> fetch_;
};

/// Inside a load, asks for a file that it will read later. Elsewhere it does nothing.
void fetch_ahead(const std::shared_ptr<const TileSource>& source, const std::string& file);

/// Runs `whole`, unless it meets a file that has yet to arrive. Then it calls `split`, which gives
/// the number of parts of the same work, and runs those so that their files travel together.
/// `whole` and each part may be cut short, and a part is then run again from its start.
void run_fetching_together(const std::function<void()>& whole, const std::function<size_t()>& split,
                           const std::function<void(size_t)>& part);

}  // namespace talus
