#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "archive/sqlite.h"
#include "archive/stored_cell.h"

namespace talus {

/// Whether the file starts as an archive does. It may still be damaged.
[[nodiscard]] bool looks_like_archive(const std::filesystem::path& path);
[[nodiscard]] bool looks_like_archive(const FileBytes& bytes);

/// The tables of the archive format, as docs/reference/formats.md describes them. For one thread at
/// a time.
class ArchiveFile {
 public:
  /// Writing makes the file if there is none. Errors start with `name`.
  ArchiveFile(const std::filesystem::path& path, sql::Database::Mode mode, std::string name);
  /// For reading.
  explicit ArchiveFile(const FileBytes& bytes);

  [[nodiscard]] const sql::Database& database() const { return database_; }

  /// Empty if there is no such property.
  [[nodiscard]] std::string property(std::string_view key) const;
  /// An empty value removes the property.
  void set_property(std::string_view key, std::string_view value);

  /// Nothing until a table has been stored.
  [[nodiscard]] std::optional<TerrainTable> table() const;
  void set_table(const TerrainTable& table);

  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const;
  /// The lowest and highest of the layer's entries, or zeros if it has none.
  [[nodiscard]] std::pair<double, double> height_range(Layer layer) const;
  /// A hash of the layer's entries and checksums.
  [[nodiscard]] uint64_t digest(Layer layer) const;
  /// The body is empty where it is kept in a file of its own.
  [[nodiscard]] std::optional<PackedTile> tile(Layer layer, TileKey key) const;
  [[nodiscard]] uint64_t checksum(Layer layer, TileKey key) const;
  /// Visits the layer's tiles as `tile` gives them, each with the cell that made it.
  void for_each_tile(Layer layer, const std::function<void(PackedTile, TileKey)>& visit) const;

  /// The cells stored for a job. A job is identified by the first of the layers that it writes.
  [[nodiscard]] std::vector<CellRecord> cells(Layer job) const;
  [[nodiscard]] Bytes summary(Layer job, TileKey cell) const;
  [[nodiscard]] std::vector<PackedTile> tiles_of(Layer job, TileKey cell) const;
  void put_cell(Layer job, const CellRecord& cell, ByteView summary,
                std::span<const PackedTile> tiles);
  void remove_cell(Layer job, TileKey cell);
  /// Does all the writes of `work` or none, in a way that suits very many new tiles.
  void in_bulk(const std::function<void()>& work);

 private:
  void check_format() const;
  void erase_cell(Layer job, TileKey cell);

  sql::Database database_;
};

}  // namespace talus
