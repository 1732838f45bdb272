#include "archive/archive_file.h"

#include <array>
#include <fstream>

#include "archive/first_release.h"
#include "core/fail.h"
#include "core/hash.h"
#include "formats/table_json.h"
#include "talus/runtime/tile_source.h"

namespace talus {
namespace {

constexpr int64_t format_version = 1;

// Bodies have a table of their own, so that a layer's index is read from a few adjacent pages.
constexpr const char* schema = R"(
  BEGIN;
  PRAGMA application_id = 0x54414c53; -- "TALS"
  PRAGMA user_version = 1;
  CREATE TABLE properties (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE tiles (
    layer INTEGER, key INTEGER, error REAL, edge REAL, lowest REAL, highest REAL, count INTEGER,
    stored_size INTEGER, checksum INTEGER, body INTEGER, job INTEGER, cell INTEGER,
    PRIMARY KEY (layer, key)) WITHOUT ROWID;
  CREATE INDEX tiles_by_cell ON tiles (job, cell);
  CREATE TABLE bodies (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
  CREATE TABLE cells (
    job INTEGER, key INTEGER, fingerprint INTEGER, is_parent INTEGER, counts TEXT, summary BLOB,
    UNIQUE (job, key));
  COMMIT;
)";

constexpr std::string_view entry_columns = "key, error, edge, lowest, highest, count, stored_size";

int64_t stored(Layer layer) { return static_cast<int64_t>(layer); }

TileKey key_in(const sql::Statement& row, int column, const std::string& name) {
  const TileKey key = TileKey::unpack(row.integer(column));
  if (key.level < 0 || key.level > TileKey::max_level) {
    fail("{}: a tile has level {}. The archive is damaged; make it again from its sources.", name,
         key.level);
  }
  return key;
}

TileEntry entry_in(const sql::Statement& row, const std::string& name) {
  const auto real = [&row](int column) { return static_cast<float>(row.real(column)); };
  return {key_in(row, 0, name),
          real(1),
          real(2),
          real(3),
          real(4),
          static_cast<uint32_t>(row.integer(5)),
          static_cast<uint32_t>(row.integer(6))};
}

std::string select_tiles(std::string_view condition) {
  return fmt::format(
      "SELECT {}, layer, checksum, data, cell FROM tiles LEFT JOIN bodies ON id = body WHERE {}",
      entry_columns, condition);
}

PackedTile tile_in(const sql::Statement& row, const std::string& name) {
  const ByteView body = row.blob(9);
  return {static_cast<Layer>(row.integer(7)), entry_in(row, name),
          static_cast<uint64_t>(row.integer(8)), Bytes(body.begin(), body.end())};
}

std::string checksum_text(std::string_view text) { return fmt::format("{:016x}", hash_text(text)); }

constexpr size_t archive_header_bytes = 72;

bool is_archive_header(std::string_view header) {
  return header.starts_with("SQLite format 3") && header.ends_with("TALS");
}

}  // namespace

bool looks_like_archive(const std::filesystem::path& path) {
  std::array<char, archive_header_bytes> header{};
  std::ifstream(path, std::ios::binary).read(header.data(), header.size());
  return is_archive_header({header.data(), header.size()});
}

bool looks_like_archive(const FileBytes& bytes) {
  std::array<uint8_t, archive_header_bytes> header{};
  if (bytes.size >= header.size()) bytes.read(0, header);
  return is_archive_header(text_of(header));
}

ArchiveFile::ArchiveFile(const std::filesystem::path& path, sql::Database::Mode mode,
                         std::string name)
    : database_(path, mode, std::move(name)) {
  if (mode == sql::Database::Mode::write) {
    // With an exclusive lock the log needs no shared memory, so network disks work too.
    database_.script(
        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
        "PRAGMA wal_autocheckpoint = 8192");
    if (database_.integer("PRAGMA user_version") == 0) database_.script(schema);
  }
  check_format();
}

ArchiveFile::ArchiveFile(const FileBytes& bytes) : database_(bytes) { check_format(); }

void ArchiveFile::check_format() const {
  if (const int64_t version = database_.integer("PRAGMA user_version"); version != format_version) {
    fail("{}: has archive format {}, and this talus reads format {}. Use a newer talus.",
         database_.name(), version, format_version);
  }
}

std::string ArchiveFile::property(std::string_view key) const {
  sql::Statement row = database_.query("SELECT value FROM properties WHERE key = ?", key);
  return row.next_row() ? row.text(0) : "";
}

void ArchiveFile::set_property(std::string_view key, std::string_view value) {
  if (value.empty()) {
    database_.run("DELETE FROM properties WHERE key = ?", key);
  } else {
    database_.run("REPLACE INTO properties VALUES (?, ?)", key, value);
  }
}

std::optional<TerrainTable> ArchiveFile::table() const {
  const std::string text = property("table");
  if (text.empty()) return std::nullopt;
  try {
    if (property("table_checksum") != checksum_text(text))
      fail("the terrain table fails its checksum");
    TerrainTable table = decode_table(text);
    first_release::share_out_totals(table, *this);
    return table;
  } catch (const Error& error) {
    fail("{}: {}. The archive is damaged; make it again from its sources, with --force.",
         database_.name(), error.what());
  }
}

void ArchiveFile::set_table(const TerrainTable& table) {
  const std::string text = encode_table(table);
  database_.transaction([&] {
    set_property("table", text);
    set_property("table_checksum", checksum_text(text));
  });
}

std::vector<TileEntry> ArchiveFile::index(Layer layer) const {
  std::vector<TileEntry> entries;
  sql::Statement row = database_.query(
      fmt::format("SELECT {} FROM tiles WHERE layer = ? ORDER BY key", entry_columns),
      stored(layer));
  while (row.next_row()) entries.push_back(entry_in(row, database_.name()));
  return entries;
}

std::pair<double, double> ArchiveFile::height_range(Layer layer) const {
  sql::Statement row =
      database_.query("SELECT min(lowest), max(highest) FROM tiles WHERE layer = ?", stored(layer));
  return row.next_row() ? std::pair(row.real(0), row.real(1)) : std::pair(0.0, 0.0);
}

uint64_t ArchiveFile::digest(Layer layer) const {
  uint64_t digest = 0;
  sql::Statement row = database_.query(
      fmt::format("SELECT {}, checksum FROM tiles WHERE layer = ? ORDER BY key", entry_columns),
      stored(layer));
  while (row.next_row()) {
    const TileEntry entry = entry_in(row, database_.name());
    ByteWriter fields;
    fields.put(entry.key.packed());
    fields.put(std::array{entry.error, entry.edge, entry.lowest, entry.highest});
    fields.put(entry.count);
    fields.put(row.integer(7));
    digest = hash_bytes(fields.take(), digest);
  }
  return digest;
}

std::optional<PackedTile> ArchiveFile::tile(Layer layer, TileKey key) const {
  static const std::string query = select_tiles("layer = ? AND key = ?");
  sql::Statement row = database_.query(query, stored(layer), key.packed());
  if (!row.next_row()) return std::nullopt;
  return tile_in(row, database_.name());
}

uint64_t ArchiveFile::checksum(Layer layer, TileKey key) const {
  return database_.integer("SELECT checksum FROM tiles WHERE layer = ? AND key = ?", stored(layer),
                           key.packed());
}

void ArchiveFile::for_each_tile(Layer layer,
                                const std::function<void(PackedTile, TileKey)>& visit) const {
  sql::Statement row = database_.query(select_tiles("layer = ?"), stored(layer));
  while (row.next_row()) visit(tile_in(row, database_.name()), TileKey::unpack(row.integer(10)));
}

std::vector<CellRecord> ArchiveFile::cells(Layer job) const {
  std::vector<CellRecord> records;
  sql::Statement row = database_.query(
      "SELECT key, fingerprint, is_parent, counts FROM cells WHERE job = ? ORDER BY key",
      stored(job));
  while (row.next_row()) {
    records.push_back({key_in(row, 0, database_.name()), static_cast<uint64_t>(row.integer(1)),
                       row.integer(2) != 0, decode_counts(row.text(3))});
  }
  return records;
}

Bytes ArchiveFile::summary(Layer job, TileKey cell) const {
  sql::Statement row = database_.query("SELECT summary FROM cells WHERE job = ? AND key = ?",
                                       stored(job), cell.packed());
  const ByteView bytes = row.next_row() ? row.blob(0) : ByteView();
  return {bytes.begin(), bytes.end()};
}

std::vector<PackedTile> ArchiveFile::tiles_of(Layer job, TileKey cell) const {
  std::vector<PackedTile> tiles;
  sql::Statement row =
      database_.query(select_tiles("job = ? AND cell = ?"), stored(job), cell.packed());
  while (row.next_row()) tiles.push_back(tile_in(row, database_.name()));
  return tiles;
}

void ArchiveFile::put_cell(Layer job, const CellRecord& cell, ByteView summary,
                           std::span<const PackedTile> tiles) {
  database_.transaction([&] {
    erase_cell(job, cell.key);
    database_.run("INSERT INTO cells VALUES (?, ?, ?, ?, ?, ?)", stored(job), cell.key.packed(),
                  static_cast<int64_t>(cell.fingerprint), int64_t{cell.is_parent},
                  std::string_view(encode_counts(cell.counts)), summary);
    for (const PackedTile& tile : tiles) {
      const TileEntry& entry = tile.entry;
      database_.run(
          "DELETE FROM bodies WHERE id = (SELECT body FROM tiles WHERE layer = ? AND key = ?)",
          stored(tile.layer), entry.key.packed());
      database_.run("INSERT INTO bodies (data) VALUES (?)", ByteView(tile.body));
      database_.run(
          "REPLACE INTO tiles VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, last_insert_rowid(), ?, ?)",
          stored(tile.layer), entry.key.packed(), double{entry.error}, double{entry.edge},
          double{entry.lowest}, double{entry.highest}, int64_t{entry.count},
          int64_t{entry.stored_size}, static_cast<int64_t>(tile.checksum), stored(job),
          cell.key.packed());
    }
  });
}

void ArchiveFile::remove_cell(Layer job, TileKey cell) {
  database_.transaction([&] { erase_cell(job, cell); });
}

void ArchiveFile::in_bulk(const std::function<void()>& work) {
  // A write-ahead log writes each new page twice, and a rollback journal once.
  database_.run("PRAGMA journal_mode = DELETE");
  database_.transaction(work);
  database_.run("PRAGMA journal_mode = WAL");
}

void ArchiveFile::erase_cell(Layer job, TileKey cell) {
  for (const std::string_view statement :
       {"DELETE FROM bodies WHERE id IN (SELECT body FROM tiles WHERE job = ? AND cell = ?)",
        "DELETE FROM tiles WHERE job = ? AND cell = ?",
        "DELETE FROM cells WHERE job = ? AND key = ?"}) {
    database_.run(statement, stored(job), cell.packed());
  }
}

}  // namespace talus
