#include "serve/site.h"

#include "archive/staleness.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/platform.h"
#include "export/tileset_folder.h"
#include "formats/tile_name.h"

namespace talus {
namespace {

std::string cache_key(const FileRequest& request) {
  return std::string(request.name).append(request.accepts_gzip ? "+" : "-");
}

bool is_host_name(std::string_view host) {
  return !host.empty() &&
         host.find_first_not_of(
             "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_:[]") ==
             std::string_view::npos;
}

/// Answers whether `file` has been replaced since this call.
std::function<bool()> watcher_of(const std::filesystem::path& file) {
  return [file, identity = platform::file_identity(file)] {
    return platform::file_identity(file) != identity;
  };
}

RgbExport rgb_on_demand(const Terrain& terrain, const TileExportOptions& options) {
  const auto tiles = std::make_shared<RgbTiles>(terrain, options);
  return {tiles->tileset(), [tiles](TileKey key) { return tiles->read(to_string(key) + ".png"); }};
}

}  // namespace

Site::Site(const std::filesystem::path& terrain, const ServeOptions& options, Summary& summary)
    : cache_(options.cache_bytes) {
  Scene scene;
  std::error_code ignored;
  // Before it is opened, or a Terrain-RGB export that replaced it in between would go unseen.
  replaced_ = watcher_of(std::filesystem::is_directory(terrain, ignored) ? terrain / "tiles.json"
                                                                         : terrain);
  if (std::filesystem::exists(terrain / "tileset.json", ignored)) {
    scene = add_tileset_folder(terrain);
  } else if (std::optional<RgbExport> tiles = open_terrain_rgb(terrain)) {
    scene = add_rgb_export(terrain, std::move(*tiles), options.page);
  } else {
    scene = add_store(terrain, options, summary);
  }
  // Polygons may join a folder, or be made again, while its ground stays.
  replaced_ = [ground = replaced_, polygons = watcher_of(terrain / "polygons/tileset.json")] {
    return ground() || polygons();
  };
  if (!scene.has_polygons && std::filesystem::exists(terrain / "polygons/tileset.json", ignored)) {
    files_.add("polygons/", std::make_unique<TilesetFolder>(terrain / "polygons"));
    scene.has_polygons = true;
  }
  if (!add_page(files_, scene, options.page))
    summary.warn(fmt::format("the page will not work: {}", missing_cesium));
}

Scene Site::add_tileset_folder(const std::filesystem::path& path) {
  replaced_ = watcher_of(path / "tileset.json");
  files_.add("", std::make_unique<TilesetFolder>(path));
  const bool of_polygons =
      text_of(read_file(path / "tileset.json")).find(".vctr\"") != std::string_view::npos;
  if (!of_polygons) return {.source = path, .ground = Scene::Ground::tileset};
  files_.add("polygons/", std::make_unique<TilesetFolder>(path));
  return {.source = path, .has_polygons = true};
}

Scene Site::add_rgb_export(const std::filesystem::path& path, RgbExport tiles,
                           const PageOptions& page) {
  if (!page.attribution.empty()) tiles.tileset.attribution = page.attribution;
  const RgbTileset& tileset = rgb_.emplace("terrain-rgb/", std::move(tiles)).first->second.tileset;
  return {.source = path,
          .ground = Scene::Ground::terrain_rgb,
          .extent = tileset.bounds,
          .heights = tileset.heights};
}

Scene Site::add_store(const std::filesystem::path& path, const ServeOptions& options,
                      Summary& summary) {
  const std::shared_ptr<const TileStore> store = TileStore::open(path);
  replaced_ = [store] { return store->replaced(); };
  warn_of_stale_layers(*store, summary);
  TileExportOptions tiles{.page = options.page, .geoid = options.geoid};
  Scene scene = add_cesium_layers(files_, store, tiles, summary);

  const TerrainTable& table = store->table();
  if (table.layers.contains(Layer::height) &&
      (!table.crs.empty() || scene.ground == Scene::Ground::none)) {
    const Terrain terrain = Terrain::open(store, {.cache_bytes = 128 << 20});
    rgb_.emplace("terrain-rgb/", rgb_on_demand(terrain, tiles));
    tiles.rgb_encoding = RgbEncoding::terrarium;
    rgb_.emplace("terrarium/", rgb_on_demand(terrain, tiles));
    if (scene.ground == Scene::Ground::none) scene.ground = Scene::Ground::terrain_rgb;
  }
  if (scene.ground == Scene::Ground::none && !scene.has_polygons) {
    fail("{}: has no ground to serve. Make some with `talus cook` or `talus bake`.", path.string());
  }
  return scene;
}

SharedReply Site::cached(const FileRequest& request) { return cache_.find(cache_key(request)); }

SharedReply Site::make(const FileRequest& request) {
  const std::string_view name = request.name.empty() ? "index.html" : request.name;
  const std::string_view prefix = name.substr(0, name.find('/') + 1);
  std::optional<Bytes> bytes;
  if (const auto rgb = rgb_.find(prefix); rgb == rgb_.end()) {
    bytes = files_.read(name);
  } else if (const std::string_view rest = name.substr(prefix.size()); rest == "tiles.json") {
    const std::string base =
        is_host_name(request.host) ? fmt::format("http://{}/{}", request.host, prefix) : "";
    return file_reply(name, bytes_from(rgb->second.tileset.to_json(base)), false);
  } else if (const std::optional<TileKey> key = parse_tile_name(rest, ".png");
             key && key->x < 1 << key->level) {
    bytes = rgb->second.read_tile(*key);
  }
  if (!bytes) return error_reply(404, "The terrain has no such file.");
  SharedReply reply = file_reply(name, std::move(*bytes), request.accepts_gzip);
  cache_.add(cache_key(request), reply);
  return reply;
}

}  // namespace talus
