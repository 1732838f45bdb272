#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// A tile in the form that is stored.
struct PackedTile {
  Layer layer = Layer::mesh;
  TileEntry entry;
  uint64_t checksum = 0;
  Bytes body;
};

/// A unit of work, done whole or not at all. It owns the tiles that it made, at any level.
struct CellRecord {
  TileKey key;
  /// A hash of everything that the cell's results depend on.
  uint64_t fingerprint = 0;
  /// True for a cell made from its children's summaries rather than from the sources.
  bool is_parent = false;
  /// Repairs and fills, kept so that a resumed run still reports them all.
  std::map<std::string, int64_t> counts;
};

struct WriterOptions {
  /// The layers that the job replaces. The first one names the job, and its cells.
  std::vector<Layer> layers;
  /// An existing terrain in another frame is an error.
  Frame frame = Frame::local;
  /// For a folder: gzips the tiles.
  bool gzip = false;
  bool force = false;
};

/// Writes some layers of an archive, or the mesh layer of a Cesium folder.
///
/// The work happens in a draft beside the output, which starts as a copy of it and replaces it in
/// one step at `publish`. A draft left by a run that died is taken up again. Other writers of the
/// same output are refused meanwhile. Safe to use from several threads, but for `table` and
/// `import_cells`.
class TerrainWriter {
 public:
  /// Throws an Error if the output is unwritable, busy, in another frame, or not talus's own.
  TerrainWriter(const std::filesystem::path& output, WriterOptions options);
  TerrainWriter(const TerrainWriter&) = delete;
  TerrainWriter& operator=(const TerrainWriter&) = delete;
  ~TerrainWriter();

  [[nodiscard]] const std::filesystem::path& output() const;
  /// The first of the layers being written.
  [[nodiscard]] Layer job() const;
  /// The existing terrain's table, or an empty one, for the job to fill in. `publish` sets each
  /// written layer's rules, levels and digest.
  [[nodiscard]] TerrainTable& table();
  /// A folder beside the output for the job's temporary files, empty at first and removed after.
  [[nodiscard]] std::filesystem::path scratch_folder();

  /// Compresses a tile and takes its checksum. This is the slow part, and takes no lock.
  [[nodiscard]] PackedTile pack(Layer layer, TileEntry entry, ByteView bytes) const;
  /// Stores a cell, in place of any earlier one with that key and of its tiles.
  void put_cell(const CellRecord& cell, ByteView summary, std::span<const PackedTile> tiles);
  void remove_cell(TileKey key);
  /// Copies the job's cells, with their tiles, from the archive at `shard`.
  void import_cells(const std::filesystem::path& shard);

  /// The job's cells so far, sorted by key.
  [[nodiscard]] std::vector<CellRecord> cells() const;
  [[nodiscard]] Bytes summary(TileKey cell) const;
  /// The draft's tiles of any layer, as TileStore gives them.
  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const;
  [[nodiscard]] std::optional<Bytes> read(Layer layer, TileKey key) const;
  /// A tile's checksum, without reading its body, or zero if there is no such tile.
  [[nodiscard]] uint64_t checksum(Layer layer, TileKey key) const;

  /// Makes the draft the output, and marks the layers made from changed ones as stale. Returns
  /// false, and leaves the output untouched, when nothing has changed. Only `table` and `output`
  /// may be called afterwards.
  bool publish();
  /// Marks the draft as of no use to a later run, so that it is not left behind.
  void abandon();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace talus
