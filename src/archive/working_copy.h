#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "archive/stored_cell.h"
#include "talus/core/error.h"

namespace talus {

class ArchiveFile;
class Publisher;

struct WorkingCopyOptions {
  /// The first of the layers that the job replaces: see LayerKind::job.
  Layer job = Layer::mesh;
  Frame frame = Frame::local;
  Shard shard;
  /// For a folder: gzips the tiles.
  bool gzip = false;
  /// Lets the job discard anything in the output that conflicts with it.
  bool force = false;
  /// For a job that only adjusts tiles, which then still count as made by their earlier method.
  bool keeps_method_version = false;
  /// For writing saved edits into tiles. They keep their method versions, and stay stale if they
  /// were. The working copy is never resumed, since no other run would know what it holds.
  bool writes_edits = false;
};

/// Thrown when the output has layers in another CRS than the job's.
class CrsConflict : public Error {
 public:
  CrsConflict(const std::string& text, std::vector<Layer> in_the_way)
      : Error(text), jobs(std::move(in_the_way)) {}

  std::vector<Layer> jobs;
};

/// A private copy of an archive or a Cesium folder, in which one job replaces its own layers. Only
/// this class edits the terrain table, and it does so as each layer's LayerKind describes. The copy
/// lies beside the output and replaces it at `publish`. If a run dies, the next run resumes from
/// the copy that it left. Other runs on the same output are refused meanwhile. Except for
/// `import_cells`, cells and tiles may be read and written from several threads.
class WorkingCopy {
 public:
  /// Throws an Error if the output is unwritable, busy, not talus's own, or holds something that
  /// this job's layers cannot join: another frame, or a finished terrain where this is a shard.
  WorkingCopy(const std::filesystem::path& output, const WorkingCopyOptions& options);
  WorkingCopy(const WorkingCopy&) = delete;
  WorkingCopy& operator=(const WorkingCopy&) = delete;
  ~WorkingCopy();

  [[nodiscard]] const std::filesystem::path& output() const { return output_; }
  [[nodiscard]] Layer job() const { return options_.job; }
  /// A folder beside the output for the job's temporary files, empty at first and removed after.
  [[nodiscard]] std::filesystem::path scratch_folder();

  /// The output's table, with the job's edits so far. Its totals are settled by `publish`.
  [[nodiscard]] const TerrainTable& table() const { return table_; }
  /// The description of one of the job's own layers, for the job to fill in. `publish` sets its
  /// method version, shard, levels and digest.
  [[nodiscard]] LayerInfo& layer(Layer own);
  /// Says which CRS the job's layers are in. Throws CrsConflict if other layers are in one that
  /// `is_same` does not accept.
  void set_crs(const std::string& crs,
               const std::function<bool(const std::string&, const std::string&)>& is_same);
  /// Takes the job's layers out of the terrain.
  void remove_layers();
  /// For `writes_edits`: turns to a later job's layers, which are then published with the others.
  void go_on_to(Layer next_job);

  /// Compresses a tile and takes its checksum. This is the slow part, and takes no lock.
  [[nodiscard]] PackedTile pack(Layer layer, TileEntry entry, ByteView bytes) const;
  /// Stores a cell, in place of any earlier one with that key and of its tiles.
  void put_cell(const CellRecord& cell, ByteView summary, std::span<const PackedTile> tiles);
  /// Throws an Error if the cell holds saved edits, as `remove_layers` does. With `force`, those
  /// cells were dropped at the start.
  void remove_cell(TileKey key);
  /// An edited cell keeps its fingerprint, which so cannot tell that its parents are out of date.
  void remove_parents_of_edited_cells();
  /// Copies the job's cells, with their tiles, from the archive at `shard`.
  void import_cells(const std::filesystem::path& shard);

  /// The job's cells so far, sorted by key.
  [[nodiscard]] std::vector<CellRecord> cells() const;
  [[nodiscard]] Bytes summary(TileKey cell) const;
  /// The working copy's tiles of any layer, as TileStore gives them.
  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const;
  [[nodiscard]] std::optional<Bytes> read(Layer layer, TileKey key) const;
  /// A tile's checksum, without reading its body, or zero if there is no such tile.
  [[nodiscard]] uint64_t checksum(Layer layer, TileKey key) const;

  /// Makes the working copy the output, and marks the layers made from changed ones as stale.
  /// Returns false, and leaves the output untouched, when nothing has changed. Only `table` and
  /// `output` may be called afterwards.
  bool publish();
  /// Marks the working copy as of no use to a later run, so that it is not left behind.
  void abandon();

 private:
  /// How much work the working copy holds that the output lacks.
  enum class Work : uint8_t { none, quickly_redone, worth_keeping };

  [[nodiscard]] std::filesystem::path database_path() const { return folder_ / "draft.db"; }
  [[nodiscard]] std::optional<TerrainTable> table_to_keep() const;
  [[nodiscard]] bool resume(const std::string& lineage);
  void start(bool as_a_copy, const std::string& lineage);
  void find_edited_cells();
  void drop_damaged_cells();
  [[noreturn]] void refuse_to_lose_edits();
  void erase_job(Layer job);
  void settle_table();
  void note_change();

  std::filesystem::path output_;
  WorkingCopyOptions options_;
  std::unique_ptr<Publisher> publisher_;
  std::filesystem::path folder_;
  mutable std::mutex mutex_;
  std::unique_ptr<ArchiveFile> file_;
  TerrainTable table_;
  /// The other jobs whose layers were discarded because of `force`.
  std::vector<Layer> given_up_;
  /// The job's cells that held saved edits at the start.
  std::set<TileKey> edited_;
  Work work_ = Work::none;
};

}  // namespace talus
