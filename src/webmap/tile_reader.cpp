#include "webmap/tile_reader.h"

#include <algorithm>
#include <memory>

#include "core/fail.h"
#include "core/files.h"
#include "core/platform.h"
#include "store/tile_store.h"
#include "webmap/mbtiles.h"
#include "webmap/pmtiles.h"
#include "webmap/tile_writer.h"

namespace talus {
namespace {

/// Puts the file's name into the Errors of `read`, which give only their cause.
template <class Read>
auto naming_tiles(const std::filesystem::path& path, const Read& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail("{}: cannot be read: {}. Export it again.", path.string(), error.what());
  }
}

WebTileset tileset_in(const std::filesystem::path& path, std::string_view json) {
  return naming_tiles(path, [&] { return WebTileset::from_json(json); });
}

WebTiles open_pmtiles(const std::filesystem::path& path) {
  const auto file = std::make_shared<platform::MappedFile>(path);
  const auto reader = naming_tiles(path, [&] { return pmtiles::Reader(file->bytes()); });
  return {tileset_in(path, reader.metadata()),
          [path, file, reader](TileKey key) -> std::optional<Bytes> {
            const auto tile = naming_tiles(path, [&] { return reader.tile(key); });
            if (!tile) return std::nullopt;
            return Bytes(tile->begin(), tile->end());
          }};
}

WebTiles open_mbtiles(const std::filesystem::path& path) {
  const auto file = std::make_shared<MbtilesReader>(path);
  return {tileset_in(path, file->description()), [file](TileKey key) { return file->tile(key); }};
}

WebTiles open_tile_folder(const std::filesystem::path& path) {
  const WebTileset tileset = tileset_in(path, text_of(read_file(path / "tiles.json", 1 << 20)));
  return {
      tileset,
      [folder = std::filesystem::canonical(path), tileset](TileKey key) -> std::optional<Bytes> {
        // A server must not follow a link that leads out of the folder.
        std::error_code absent;
        const auto file = std::filesystem::canonical(folder / tileset.tile_name(key), absent);
        if (absent || std::ranges::mismatch(folder, file).in1 != folder.end() ||
            !std::filesystem::is_regular_file(file, absent)) {
          return std::nullopt;
        }
        return read_file(file, max_tile_bytes);
      }};
}

}  // namespace

std::optional<WebTiles> open_web_tiles(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path / "tiles.json", ignored)) return open_tile_folder(path);
  if (!std::filesystem::exists(path, ignored)) return std::nullopt;
  const TileContainer container = container_named(path);
  if (container == TileContainer::folder) return std::nullopt;
  return container == TileContainer::pmtiles ? open_pmtiles(path) : open_mbtiles(path);
}

}  // namespace talus
