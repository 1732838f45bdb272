#include "archive/archive_store.h"

#include <mutex>

#include "archive/archive_file.h"
#include "archive/packed_store.h"
#include "core/fail.h"
#include "core/platform.h"

namespace talus {
namespace {

class ArchiveStore final : public PackedStore {
 public:
  explicit ArchiveStore(const std::filesystem::path& path)
      : PackedStore(path),
        identity_(platform::file_identity(path)),
        file_(path, sql::Database::Mode::read, path.string()) {
    read_table();
  }
  explicit ArchiveStore(const FileBytes& bytes) : PackedStore(bytes.name, {}), file_(bytes) {
    read_table();
  }

  [[nodiscard]] const TerrainTable& table() const override { return table_; }

  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const override {
    const std::scoped_lock lock(mutex_);
    return file_.index(layer);
  }

  [[nodiscard]] bool is_folder() const override { return false; }

  [[nodiscard]] uint64_t checksum(Layer layer, TileKey key) const override {
    const std::scoped_lock lock(mutex_);
    return file_.checksum(layer, key);
  }

  [[nodiscard]] std::optional<PackedTile> packed(Layer layer, TileKey key) const override {
    if (TileKey::unpack(key.packed()) != key) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    return file_.tile(layer, key);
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
    return !path().empty() && platform::file_identity(path()) != identity_;
  }

 private:
  void read_table() {
    // One long read saves taking a lock for every tile. Writers never change a published file.
    file_.database().run("BEGIN");
    std::optional<TerrainTable> table = file_.table();
    if (!table || !file_.property("draft_of").empty()) fail_unfinished(name());
    table_ = std::move(*table);
  }

  std::string identity_;
  ArchiveFile file_;
  mutable std::mutex mutex_;
  TerrainTable table_;
};

}  // namespace

std::shared_ptr<const TileStore> open_archive_store(const std::filesystem::path& path) {
  return std::make_shared<ArchiveStore>(path);
}

std::shared_ptr<const TileStore> open_archive_store(const FileBytes& bytes) {
  if (!bytes.read) fail("{}: has no function to read it with.", bytes.name);
  if (!looks_like_archive(bytes)) fail("{}: is not a talus archive.", bytes.name);
  return std::make_shared<ArchiveStore>(bytes);
}

void fail_unfinished(const std::string& name) {
  fail("{}: is unfinished. Run the command that makes it again; it goes on where it stopped.",
       name);
}

void require_whole(const TileStore& store) {
  for (const auto& [layer, info] : store.table().layers) {
    if (info.shard.count > 1) {
      fail("{}: is unfinished: it is shard {} of {}. Join the shards with `talus merge`.",
           store.name(), info.shard.index, info.shard.count);
    }
  }
}

}  // namespace talus
