#include "archive/staleness.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/globe.h"
#include "export/cesium/cesium_files.h"
#include "export/meshes/mesh_exports.h"
#include "export/meshes/scene_frame.h"
#include "export/polygons/polygon_files.h"
#include "export/tileset_folder.h"
#include "formats/gzip.h"
#include "formats/layer_json.h"
#include "formats/tile_name.h"
#include "inputs/crs/crs.h"

namespace talus {
namespace {

/// A folder's own description is kept, since its tiles may hold the availability. Only their names
/// become the usual ones.
LayerJson layer_of(const TileStore& store) {
  if (!std::filesystem::is_directory(store.path())) {
    return describe_layer(store.table(), store.index(Layer::mesh));
  }
  Bytes text = read_file(store.path() / "layer.json");
  if (is_gzip(text)) text = gunzip(text, max_tile_bytes);
  LayerJson layer = decode_layer_json(text_of(text));
  layer.scheme = LayerJson().scheme;
  layer.tile_template = LayerJson().tile_template;
  return layer;
}

glm::dvec3 anchor_of(const TerrainTable& table) { return {table.extent.centre(), table.lowest}; }

/// From a local terrain's coordinates to where the page draws them.
LocalToGlobe placement_of(const TileStore& store, const std::string& geoid, Summary& summary) {
  if (store.table().frame == Frame::globe) return {};
  if (!store.table().crs.empty()) {
    return [frame = SceneFrame(store, geoid, summary)](std::span<glm::dvec3> positions) {
      frame.to_globe(positions);
    };
  }
  return [anchor = anchor_of(store.table())](std::span<glm::dvec3> positions) {
    const glm::dvec3 origin = globe::to_ecef(Geodetic({0, 0, 0}));
    const glm::dmat3 axes = globe::east_north_up(LonLat({0, 0}));
    for (glm::dvec3& position : positions)
      position = globe::from_ecef(Ecef(origin + axes * (position - anchor)));
  };
}

class TerrainFiles final : public TileFiles {
 public:
  explicit TerrainFiles(std::shared_ptr<const TileStore> store)
      : store_(std::move(store)), layer_json_(encode_layer_json(layer_of(*store_))) {}

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> all{"layer.json"};
    for (const TileEntry& entry : store_->index(Layer::mesh))
      all.push_back(to_string(entry.key) + ".terrain");
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "layer.json") return bytes_from(layer_json_);
    const std::optional<TileKey> key = parse_tile_name(name, ".terrain");
    return key ? store_->read(Layer::mesh, *key) : std::nullopt;
  }

 private:
  std::shared_ptr<const TileStore> store_;
  std::string layer_json_;
};

}  // namespace

std::unique_ptr<const TileFiles> terrain_files(std::shared_ptr<const TileStore> store) {
  if (!store->table().layers.contains(Layer::mesh)) {
    fail("{}: has no mesh tiles. Make them with `talus cook`.", store->path().string());
  }
  if (store->table().frame != Frame::globe) {
    fail(
        "{}: is a local terrain, and Cesium terrain covers the globe. Use --to 3dtiles or add "
        "--site, or cook it again with --frame globe.",
        store->path().string());
  }
  return std::make_unique<TerrainFiles>(std::move(store));
}

bool add_polygons(JoinedFiles& files, const std::shared_ptr<const TileStore>& store,
                  const std::string& geoid, Summary& summary) {
  if (const std::filesystem::path joined = store->path() / polygons_folder;
      std::filesystem::exists(joined / "tileset.json")) {
    files.add("polygons/", std::make_unique<TilesetFolder>(joined));
    return true;
  }
  if (!store->table().layers.contains(Layer::polygons)) return false;
  auto polygons = polygon_files(store, placement_of(*store, geoid, summary));
  if (!polygons) return false;
  files.add("polygons/", std::move(polygons));
  return true;
}

Scene add_cesium_layers(JoinedFiles& files, const std::shared_ptr<const TileStore>& store,
                        const TileExportOptions& options, Summary& summary) {
  const TerrainTable& table = store->table();
  const bool on_globe = table.frame == Frame::globe;
  Scene scene{.source = store->path()};
  if (on_globe || !table.crs.empty()) {
    scene.extent = Reprojection(table.crs, wgs84_crs).apply(table.extent);
  } else {
    scene.anchor = anchor_of(table);
  }
  if (table.lowest < table.highest) scene.heights = {table.lowest, table.highest};
  if (table.layers.contains(Layer::mesh)) {
    scene.ground = on_globe ? Scene::Ground::terrain : Scene::Ground::tileset;
    files.add("", on_globe ? terrain_files(store) : tileset_files(store, options, summary));
  }
  // A heightfield is drawn from Terrain-RGB, whose heights no geoid has raised.
  const bool on_heightfield =
      scene.ground == Scene::Ground::none && table.layers.contains(Layer::height);
  scene.has_polygons = add_polygons(files, store, on_heightfield ? "none" : options.geoid, summary);
  return scene;
}

}  // namespace talus
