// MBTiles 1.3, whose rows count from the south.

#include <sqlite3.h>

#include <mutex>

#include "core/fail.h"
#include "export/in_order.h"
#include "export/terrain_rgb/rgb_tiles.h"

namespace talus {
namespace {

class MbtilesFile {
 public:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  /// Errors start with `subject`.
  MbtilesFile(const std::filesystem::path& path, int flags, std::string subject)
      : subject_(std::move(subject)) {
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(std::filesystem::absolute(path).string().c_str(), &opened, flags, nullptr);
    database_.reset(opened);
    check(status);
  }

  void run(const std::string& sql) {
    check(sqlite3_exec(database_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  Statement prepare(const char* sql) {
    sqlite3_stmt* statement = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql, -1, &statement, nullptr));
    return {statement, sqlite3_finalize};
  }

  /// Runs the statement, and returns the first value that it selects.
  std::optional<Bytes> step(const Statement& statement) {
    std::optional<Bytes> value;
    if (sqlite3_step(statement.get()) == SQLITE_ROW) {
      const auto* first = static_cast<const uint8_t*>(sqlite3_column_blob(statement.get(), 0));
      value.emplace(first, first + sqlite3_column_bytes(statement.get(), 0));
    }
    check(sqlite3_reset(statement.get()));
    return value;
  }

  static void bind_key(const Statement& statement, TileKey key) {
    sqlite3_bind_int(statement.get(), 1, key.level);
    sqlite3_bind_int(statement.get(), 2, key.x);
    sqlite3_bind_int(statement.get(), 3, (1 << key.level) - 1 - key.y);
  }

  std::optional<Bytes> read_tile(TileKey key) {
    const std::scoped_lock lock(mutex_);
    const Statement select = prepare(
        "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?");
    bind_key(select, key);
    return step(select);
  }

 private:
  void check(int status) const {
    if (status != SQLITE_OK) fail("{}{}", subject_, sqlite3_errmsg(database_.get()));
  }

  std::string subject_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> database_{nullptr, sqlite3_close};
  std::mutex mutex_;
};

}  // namespace

void write_mbtiles(const RgbTiles& tiles, const std::filesystem::path& path,
                   const std::filesystem::path& shown, const RunOptions& run) {
  MbtilesFile file(path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                   shown.string() + ": cannot be written: ");
  // The comment is stored in the file's first page.
  file.run(
      "PRAGMA application_id = 0x4d504258; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
      "BEGIN; CREATE TABLE metadata (name text, value text);"
      "CREATE TABLE tiles (zoom_level integer, tile_column integer, tile_row integer, "
      "tile_data blob);"
      "CREATE UNIQUE INDEX tile_index ON tiles (zoom_level, tile_column, tile_row);");

  const RgbTileset& tileset = tiles.tileset();
  const Box2 box = tileset.plain_bounds();
  const std::vector<std::pair<std::string, std::string>> metadata{
      {"name", shown.stem().string()},
      {"format", "png"},
      {"type", "baselayer"},
      {"minzoom", "0"},
      {"maxzoom", std::to_string(tileset.max_zoom)},
      {"bounds", fmt::format("{},{},{},{}", box.low.x, box.low.y, box.high.x, box.high.y)},
      {"center",
       fmt::format("{},{},{}", box.centre().x, box.centre().y, std::max(tileset.max_zoom - 1, 0))},
      {"encoding", std::string(tileset.encoding_name())},
      {"attribution", tileset.attribution_html()},
      {"tilejson_document", tileset.to_json("")}};
  const auto describe = file.prepare("INSERT INTO metadata VALUES (?, ?)");
  for (const auto& [name, value] : metadata) {
    sqlite3_bind_text(describe.get(), 1, name.c_str(), -1, nullptr);
    sqlite3_bind_text(describe.get(), 2, value.c_str(), -1, nullptr);
    file.step(describe);
  }

  const std::vector<TileKey> keys = tiles.keys();
  const auto insert = file.prepare("INSERT INTO tiles VALUES (?, ?, ?, ?)");
  make_in_order(
      keys.size(), run, [&](size_t i) { return tiles.png(keys[i]); },
      [&](size_t i, const Bytes& png) {
        MbtilesFile::bind_key(insert, keys[i]);
        sqlite3_bind_blob64(insert.get(), 4, png.data(), png.size(), nullptr);
        file.step(insert);
      });
  file.run("COMMIT");
}

RgbExport open_mbtiles(const std::filesystem::path& path) {
  const auto file = std::make_shared<MbtilesFile>(path, SQLITE_OPEN_READONLY, "");
  const std::optional<Bytes> json =
      file->step(file->prepare("SELECT value FROM metadata WHERE name = 'tilejson_document'"));
  return {RgbTileset::from_json(text_of(json.value_or(Bytes()))),
          [file](TileKey key) { return file->read_tile(key); }};
}

}  // namespace talus
