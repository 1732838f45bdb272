#include "archive/open_store.h"

#include <chrono>
#include <mutex>
#include <thread>

#include "archive/archive_file.h"
#include "archive/cesium_folder.h"
#include "archive/publication.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/text.h"
#include "store/packing.h"

namespace talus {
namespace {

[[noreturn]] void fail_unfinished(const std::filesystem::path& path) {
  fail("{}: is unfinished. Run the command that makes it again; it goes on where it stopped.",
       path.string());
}

/// Finishes publishing a folder whose run was killed part way through. The remaining moves are made
/// here, as a database replays its journal.
void settle_folder(const std::filesystem::path& folder) {
  const OutputPlace place = OutputPlace::of_folder(folder);
  std::error_code absent;
  for (int tries = 0; std::filesystem::exists(place.next_manifest(), absent); ++tries) {
    try {
      if (finish_publication(Workspace(folder), place)) return;
      break;
    } catch (const std::runtime_error&) {
      if (tries == 40) break;
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
  if (std::filesystem::exists(place.next_manifest(), absent)) fail_unfinished(folder);
}

class ArchiveStore final : public TileStore {
 public:
  explicit ArchiveStore(const std::filesystem::path& path)
      : TileStore(path),
        identity_(platform::file_identity(path)),
        file_(path, sql::Database::Mode::read, path.string()) {
    // One long read saves taking a lock for every tile. Writers never change a published file.
    file_.database().run("BEGIN");
    std::optional<TerrainTable> table = file_.table();
    if (!table || !file_.property("draft_of").empty()) fail_unfinished(path);
    table_ = std::move(*table);
  }

  [[nodiscard]] const TerrainTable& table() const override { return table_; }

  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const override {
    const std::scoped_lock lock(mutex_);
    return file_.index(layer);
  }

  [[nodiscard]] std::optional<Bytes> read(Layer layer, TileKey key) const override {
    if (TileKey::unpack(key.packed()) != key) return std::nullopt;
    std::unique_lock lock(mutex_);
    const std::optional<PackedTile> tile = file_.tile(layer, key);
    lock.unlock();
    if (!tile) return std::nullopt;
    return unpack_tile(*tile, false, path().string());
  }

  [[nodiscard]] std::vector<std::string> container_faults() const override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> faults;
    try {
      for (sql::Statement row = file_.database().query("PRAGMA integrity_check(10)");
           row.next_row();) {
        if (row.text(0) != "ok") faults.push_back("SQLite finds damage: " + row.text(0));
      }
      for (const auto& [layer, info] : table_.layers) {
        if (file_.digest(layer) != info.digest) {
          faults.push_back(
              fmt::format("the index of the {} layer fails its checksum", to_string(layer)));
        }
      }
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
    return faults;
  }

  [[nodiscard]] bool replaced() const override {
    return platform::file_identity(path()) != identity_;
  }

 private:
  std::string identity_;
  ArchiveFile file_;
  mutable std::mutex mutex_;
  TerrainTable table_;
};

}  // namespace

bool is_archive_path(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".talus";
}

std::shared_ptr<const TileStore> open_store_or_shard(const std::filesystem::path& path) {
  std::error_code absent;
  if (path.filename() == "layer.json")
    return open_store_or_shard(std::filesystem::absolute(path).parent_path());
  settle_folder(path);
  if (std::filesystem::exists(path / "layer.json", absent)) return open_cesium_folder(path);
  if (looks_like_archive(path)) return std::make_shared<ArchiveStore>(path);
  if (Workspace::exists_for(path)) fail_unfinished(path);
  if (!std::filesystem::exists(path, absent)) fail("{}: no such file or folder.", path.string());
  fail(
      "{}: is neither a talus archive nor a Cesium folder with a layer.json. Make one with "
      "`talus cook` or `talus bake`.",
      path.string());
}

std::shared_ptr<const TileStore> open_store(const std::filesystem::path& path) {
  std::shared_ptr<const TileStore> store = open_store_or_shard(path);
  for (const auto& [layer, info] : store->table().layers) {
    if (info.shard.count > 1) {
      fail("{}: is unfinished: it is shard {} of {}. Join the shards with `talus merge`.",
           path.string(), info.shard.index, info.shard.count);
    }
  }
  return store;
}

}  // namespace talus
