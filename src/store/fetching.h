#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "store/tile_store.h"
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
/// The same for a tile. It also does nothing if there is no such layer, or the store has no source.
void fetch_ahead(const TileStore& store, Layer layer, TileKey key);

/// Reads the runtime's files, or else a Cesium folder. Throws an Error that names the source.
/// `vet` may change or refuse the table of the runtime's files, which can hold any text.
[[nodiscard]] std::shared_ptr<const TileStore> open_source_store(
    std::shared_ptr<const TileSource> source, void (*vet)(TerrainTable&) = nullptr);

}  // namespace talus
