#include "export/scene/scene_files.h"

#include <algorithm>
#include <unordered_set>

#include "core/credentials.h"
#include "core/fail.h"
#include "core/text.h"
#include "export/buildings/building_files.h"
#include "export/cesium/terrain_files.h"
#include "export/features/feature_tileset.h"
#include "export/imagery/imagery_files.h"
#include "export/pages/pages.h"
#include "export/polygons/polygon_files.h"
#include "export/tileset_folder.h"
#include "export/tilesets/ground_tilesets.h"
#include "formats/height_tile.h"
#include "formats/layer_json.h"
#include "formats/layer_kinds.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/egm96.h"
#include "inputs/files/input_state.h"
#include "inputs/files/web_address.h"

namespace talus {
namespace {

using LayerType = SceneLayer::Kind;

SceneLayer imagery_layer() {
  return {LayerType::imagery, "imagery", "Imagery", "imagery/tiles.json"};
}
SceneLayer world_layer() {
  return {LayerType::model, "world", "Roads and water", "world/tileset.json"};
}
SceneLayer building_layer() {
  return {LayerType::buildings, "buildings", "Buildings", "buildings/tileset.json"};
}
SceneLayer polygon_layer() {
  return {LayerType::polygons, "polygons", "Polygons", "polygons/tileset.json"};
}

/// As "roads" for "data/roads.osm.pbf". It is public, so it takes nothing from a query, a login or
/// a database's connection.
std::string layer_name(const std::string& source, const char* otherwise) {
  const size_t colon = source.find(':');
  const bool is_connection = colon > 1 && colon < source.find('/') && !is_web_address(source);
  const std::string plain = without_credentials(source.substr(0, source.find('?')));
  const std::string file = std::filesystem::path(plain).filename().string();
  const std::string name = file.substr(0, file.find('.'));
  return name.empty() || is_connection ? otherwise : name;
}

/// Nothing for another program's folder, which states no bound.
std::optional<double> largest_leaf_error(const TileStore& store) {
  if (store.table().layers.at(Layer::mesh).rules == 0) return std::nullopt;
  const std::vector<TileEntry> index = store.index(Layer::mesh);
  std::unordered_set<TileKey> parents;
  for (const TileEntry& entry : index) parents.insert(entry.key.parent());
  float largest = 0;
  for (const TileEntry& entry : index) {
    if (!parents.contains(entry.key)) largest = std::max(largest, entry.error);
  }
  return largest;
}

/// A globe's own range takes in the ground that was invented round the data.
HeightRange heights_in_extent(const std::shared_ptr<const TileStore>& store) {
  const TerrainTable& table = store->table();
  try {
    return Terrain::open(store, {.cache_bytes = 32 << 20}).height_range(table.extent);
  } catch (const Error&) {
    // A damaged tile is reported when it is asked for.
    return {table.lowest, table.highest};
  }
}

/// What lies between the page's ellipsoid and the heights that a visitor expects: a local terrain's
/// own, and on a globe those above the sea. Empty if they are the same, or the extent is too wide.
std::vector<std::vector<double>> lift_over(const Box2& degrees, const TileStore& store,
                                           const LocalToGlobe& to_globe) {
  constexpr double spacing = 0.02;
  constexpr int most_steps = 64;
  // EGM96 has a height for each quarter of a degree.
  if (degrees.empty() || std::max(degrees.size().x, degrees.size().y) > most_steps / 4.0) return {};
  if (!to_globe && store.table().vertical_datum != ellipsoid_datum) return {};
  const std::shared_ptr<const Geoid> sea = to_globe ? nullptr : egm96(store.name());
  const glm::ivec2 steps =
      glm::clamp(glm::ivec2(glm::ceil(degrees.size() / spacing)), 1, most_steps);
  const Reprojection to_local(wgs84_crs, store.table().crs);
  std::vector<std::vector<double>> rows(steps.y + 1);
  for (int y = 0; y <= steps.y; ++y) {
    for (int x = 0; x <= steps.x; ++x) {
      const glm::dvec2 share = glm::dvec2(x, y) / glm::dvec2(steps);
      glm::dvec3 place(to_local.apply(degrees.low + share * degrees.size()), 0);
      // The corners of the extent in degrees may lie beyond the CRS's reach.
      if (!std::isfinite(place.x)) return {};
      if (to_globe) to_globe({&place, 1});
      const double lift = sea ? sea->undulation(LonLat(glm::dvec2(place))) : place.z;
      rows[y].push_back(std::round(1000 * lift) / 1000);
    }
  }
  return rows;
}

}  // namespace

SceneFiles::SceneFiles(std::shared_ptr<const TileStore> store, const SceneOptions& options,
                       Summary& summary, Ground ground)
    : store_(std::move(store)),
      to_globe_(placement_of(*store_, options.geoid, summary)),
      scene_{.source = store_->path()} {
  const TerrainTable& table = store_->table();
  if (table.frame == Frame::globe || !table.crs.empty()) {
    scene_.extent = Reprojection(table.crs, wgs84_crs).apply(table.extent);
  } else {
    scene_.anchor = anchor_of(table);
  }
  if (table.lowest < table.highest) scene_.heights = {table.lowest, table.highest};
  add_ground(options, ground, summary);
  if (scene_.anchor && ground == Ground::tileset) {
    for (const Layer layer : {Layer::imagery, Layer::buildings, Layer::polygons, Layer::world}) {
      if (!table.layers.contains(layer)) continue;
      summary.note(
          fmt::format("the {} layer is left out, since it needs a place on the globe; --to cesium "
                      "--site shows it",
                      to_string(layer)));
    }
    return;
  }
  add_layers_in(store_->path());
  if (options.page.imagery != no_imagery)
    add_layer(imagery_layer(), imagery_files(store_, to_globe_));
  add_layer(world_layer(), world_tileset(store_, {options.geoid, options.uncompressed}, summary));
  add_layer(building_layer(), building_files(store_, to_globe_, !options.uncompressed));
  add_polygons(polygon_files(store_, to_globe_));
}

void SceneFiles::add_ground(const SceneOptions& options, Ground wanted, Summary& summary) {
  using enum SceneGround::Kind;
  const TerrainTable& table = store_->table();
  const TilesetOptions how{options.geoid, options.uncompressed};
  const bool has_mesh = table.layers.contains(Layer::mesh);
  const bool has_heights = table.layers.contains(Layer::height);
  if (wanted == Ground::tileset && !has_mesh && !has_heights) {
    fail("{}: has no ground. Make some with `talus cook` or `talus bake`.", store_->name());
  }
  if (has_mesh) {
    const bool as_terrain = wanted == Ground::for_page && table.frame == Frame::globe;
    const TerrainLevels levels = options.full_levels ? TerrainLevels::full : TerrainLevels::sparse;
    files_.add("", as_terrain ? terrain_files(store_, levels) : mesh_tileset(store_, how, summary));
    scene_.ground = {as_terrain ? terrain : tileset, as_terrain ? "layer.json" : "tileset.json"};
    if (as_terrain && options.full_levels) report_full_levels(store_, summary);
    if (as_terrain) scene_.ground.outline = outline_in(table.layers.at(Layer::mesh).details);
  }
  if (has_heights && (wanted == Ground::for_page || !has_mesh)) {
    // The page shows the ground that the viewer does. A mesh stays where its own clients look.
    const std::string folder = has_mesh ? "heightfield/" : "";
    files_.add(folder, heightfield_tileset(store_, how, summary));
    const HeightfieldLayout layout = heightfield_layout(table, store_->name());
    scene_.ground = {tileset, folder + "tileset.json", layout.step / 2};
  }
}

void SceneFiles::add_layer(SceneLayer layer, std::unique_ptr<const TileFiles> files) {
  if (!files || std::ranges::count(scene_.layers, layer.id, &SceneLayer::id) > 0) return;
  files_.add(layer.url.substr(0, layer.url.rfind('/') + 1), std::move(files));
  scene_.layers.push_back(std::move(layer));
}

void SceneFiles::add_polygons(std::unique_ptr<const TileFiles> files) {
  add_layer(polygon_layer(), std::move(files));
}

void SceneFiles::add_layers_in(const std::filesystem::path& folder) {
  if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored)) return;
  std::vector layers{imagery_layer(), world_layer(), building_layer(), polygon_layer()};
  const FolderFiles all(folder);
  if (const std::optional<Bytes> site = all.read("site.json")) {
    const std::vector<SceneLayer> named = layers_in_site_json(text_of(*site));
    layers.insert(layers.begin(), named.begin(), named.end());
  }
  for (const SceneLayer& layer : layers) {
    // A server's layer is named again by whoever wants it.
    if (!all.holds(layer.url)) continue;
    const std::filesystem::path start = folder / layer.url;
    auto files = std::make_unique<TilesetFolder>(start.parent_path());
    if (files->read(start.filename().string())) add_layer(layer, std::move(files));
  }
}

FeatureGround SceneFiles::feature_ground() const {
  if (!store_) {
    if (scene_.extent.empty())
      fail("--features: {} does not say where it lies. Give it the archive instead.",
           scene_.source.string());
    return {.crs = wgs84_crs, .extent = scene_.extent, .heights = scene_.heights};
  }
  const TerrainTable& table = store_->table();
  FeatureGround ground{.crs = table.frame == Frame::globe ? wgs84_crs : table.crs,
                       .extent = table.extent,
                       .heights = {table.lowest, table.highest},
                       .to_globe = to_globe_};
  if (has_ground(table)) ground.terrain = Terrain::open(store_, {.cache_bytes = 128 << 20});
  return ground;
}

void SceneFiles::measure_ground() {
  const TerrainTable& table = store_->table();
  if (table.frame == Frame::globe && has_ground(table)) scene_.heights = heights_in_extent(store_);
  // A heightfield's bound is known already.
  if (!scene_.ground.error && table.layers.contains(Layer::mesh))
    scene_.ground.error = largest_leaf_error(*store_);
  scene_.ground.lift = lift_over(scene_.extent, *store_, to_globe_);
}

bool SceneFiles::add_page(const SceneOptions& options, Summary& summary) {
  if (store_) measure_ground();
  const FeatureGround ground = options.features.empty() ? FeatureGround() : feature_ground();
  for (const std::string& source : options.features) {
    const auto i = std::ranges::count(scene_.layers, LayerType::features, &SceneLayer::kind);
    add_layer({LayerType::features, fmt::format("features-{}", i),
               layer_name(source, "Lines and points"), fmt::format("features/{}/tileset.json", i)},
              feature_tileset(source, options.encoding, ground, summary));
  }
  if (const std::string& imagery = options.page.imagery;
      !imagery.empty() && imagery != no_imagery) {
    if (std::optional<SceneLayer> server = imagery_server(imagery)) {
      scene_.layers.push_back(std::move(*server));
    } else {
      // The archive's own imagery keeps its address, and these pictures lie over it.
      const std::string id = scene_.has(LayerType::imagery) ? "picture" : "imagery";
      add_layer({LayerType::imagery, id, layer_name(imagery, "Picture"), id + "/tiles.json"},
                picture_files({imagery}, store_, to_globe_, summary, options.run));
    }
  }
  return add_cesium_page(files_, site_json(scene_, options.page.attribution));
}

std::optional<SceneLayer> imagery_server(const std::string& address,
                                         const std::filesystem::path& folder) {
  const std::string lower = lower_case(address);
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  const bool is_xyz = has("{z}") && has("{x}") && (has("{y}") || has("{-y}") || has("{reversey}"));
  if (is_xyz || has("?layers=") || has("&layers=")) {
    require_no_login("--imagery", address);
    return SceneLayer{is_xyz ? LayerType::xyz : LayerType::wms, "map", "Map", address};
  }
  const bool names_file = std::filesystem::path(lower.substr(0, lower.find('?'))).has_extension();
  std::error_code absent;
  if (is_web_address(address) || is_remote_file(address)
          ? !names_file || has("{") || has("service=")
          : !std::filesystem::exists(folder / address, absent)) {
    fail(
        "--imagery \"{}\": expected a picture that exists, an XYZ address with {{z}}, {{x}} and "
        "{{y}}, or a WMS address "
        "with LAYERS=NAME.",
        address);
  }
  return std::nullopt;
}

}  // namespace talus
