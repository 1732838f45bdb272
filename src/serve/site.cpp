#include "serve/site.h"

#include "archive/open_store.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/platform.h"
#include "export/pages/pages.h"
#include "export/tileset_folder.h"
#include "store/staleness.h"
#include "webmap/mercator.h"

namespace talus {
namespace {

std::string cache_key(const FileRequest& request) {
  return std::string(request.name)
      .append(request.accepts_gzip ? "+" : "-")
      .append(QgisRoutes::is_client(request.user_agent) ? "+" : "-");
}

/// Answers whether `file` has been replaced since this call.
std::function<bool()> watcher_of(const std::filesystem::path& file) {
  return [file, identity = platform::file_identity(file)] {
    return platform::file_identity(file) != identity;
  };
}

}  // namespace

Site::Site(const std::filesystem::path& terrain, const ServeOptions& options, Summary& summary)
    : cache_(options.cache_bytes) {
  const SceneOptions shown{.page = options.page,
                           .geoid = options.geoid,
                           .features = options.features,
                           .encoding = options.encoding};
  std::error_code ignored;
  // Before it is opened, or a Terrain-RGB export that replaced it in between would go unseen.
  replaced_ = watcher_of(std::filesystem::is_directory(terrain, ignored) ? terrain / "tiles.json"
                                                                         : terrain);
  if (std::filesystem::exists(terrain / "tileset.json", ignored)) {
    open_tileset_folder(terrain);
  } else if (std::optional<WebTiles> tiles = open_terrain_rgb(terrain)) {
    open_rgb_export(terrain, std::move(*tiles), options.page);
  } else {
    open_store(terrain, shown, summary);
  }
  // Polygons may join a folder, or be made again, while its ground stays.
  replaced_ = [ground = replaced_, polygons = watcher_of(terrain / "polygons/tileset.json")] {
    return ground() || polygons();
  };
  scene_->add_layers_in(terrain);
  if (!scene_->add_page(shown, summary))
    summary.warn(fmt::format("the page will not work: {}", missing_cesium));
}

void Site::open_tileset_folder(const std::filesystem::path& path) {
  replaced_ = watcher_of(path / "tileset.json");
  const bool of_polygons =
      text_of(read_file(path / "tileset.json")).find(".vctr\"") != std::string_view::npos;
  Scene scene{.source = path};
  if (!of_polygons) scene.ground = {SceneGround::Kind::tileset, "tileset.json"};
  scene_ = std::make_unique<SceneFiles>(scene);
  scene_->files().add("", std::make_unique<TilesetFolder>(path));
  if (of_polygons) scene_->add_polygons(std::make_unique<TilesetFolder>(path));
}

void Site::open_rgb_export(const std::filesystem::path& path, WebTiles tiles,
                           const PageOptions& page) {
  const RgbTileset tileset = rgb_.add_export(std::move(tiles), page);
  scene_ = std::make_unique<SceneFiles>(
      Scene{.source = path,
            .ground = {SceneGround::Kind::terrain_rgb, "terrain-rgb/tiles.json"},
            .extent = tileset.bounds,
            .heights = tileset.heights});
}

void Site::open_store(const std::filesystem::path& path, const SceneOptions& options,
                      Summary& summary) {
  const std::shared_ptr<const TileStore> store = talus::open_store(path);
  replaced_ = [store] { return store->replaced(); };
  warn_of_stale_layers(*store, summary);
  runtime_.emplace(store);
  scene_ = std::make_unique<SceneFiles>(store, options, summary);
  if (scene_->scene().empty()) {
    fail("{}: has no ground to serve. Make some with `talus cook` or `talus bake`.", path.string());
  }
  if (scene_->scene().ground.kind == SceneGround::Kind::terrain) qgis_.add_globe(store);
  const Box2& degrees = scene_->scene().extent;
  const bool is_on_web_maps =
      degrees.low.y < mercator::max_latitude && degrees.high.y > -mercator::max_latitude;
  if (store->table().layers.contains(Layer::height) && is_on_web_maps)
    rgb_.add_heightfield(store, options.page);
}

SharedReply Site::cached(const FileRequest& request) { return cache_.find(cache_key(request)); }

std::optional<Bytes> Site::read(std::string_view name, bool for_qgis) const {
  if (std::optional<Bytes> bytes = rgb_.read(name)) return bytes;
  const TileFiles& files = scene_->files();
  if (std::optional<Bytes> bytes = for_qgis ? qgis_.read(files, name) : files.read(name))
    return bytes;
  if (name.starts_with(QgisRoutes::folder))
    return qgis_.read(files, name.substr(QgisRoutes::folder.size()));
  return runtime_ ? runtime_->read(name) : std::nullopt;
}

SharedReply Site::make(const FileRequest& request) {
  if (SharedReply reply = rgb_.tile_json(request)) return reply;
  const std::string_view name = request.name.empty() ? "index.html" : request.name;
  const bool for_qgis = QgisRoutes::is_client(request.user_agent);
  std::optional<Bytes> bytes = read(name, for_qgis);
  // A tile that others find is the same for all, so shared caches may keep one copy of it.
  const bool varies = QgisRoutes::changes(name) || (QgisRoutes::adds(name) && (for_qgis || !bytes));
  if (!bytes) return error_reply(404, "The terrain has no such file.", varies);
  SharedReply reply = file_reply(name, std::move(*bytes), request.accepts_gzip, varies);
  cache_.add(cache_key(request), reply);
  return reply;
}

}  // namespace talus
