#include "export/imagery/imagery_files.h"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "archive/open_store.h"
#include "archive/workspace.h"
#include "core/cache.h"
#include "core/fail.h"
#include "core/hash.h"
#include "export/imagery/globe_to_local.h"
#include "formats/layer_kinds.h"
#include "formats/ordered_json.h"
#include "imagery/drawing/layer_drawing.h"
#include "imagery/tiling/imagery_layer.h"
#include "imagery/tiling/imagery_plan.h"
#include "imagery/tiling/tile_encoding.h"
#include "webmap/mercator.h"
#include "webmap/tile_json.h"

namespace talus {
namespace {

constexpr std::string_view imagery_description = "tiles.json";

/// A local terrain has no ground for the rest of a picture to lie on.
Box2 shown_area(const TerrainTable& layer, const TerrainTable& terrain) {
  const Box2& extent = layer.layers.at(Layer::imagery).extent;
  const bool is_cut = terrain.frame == Frame::local && has_ground(terrain);
  return is_cut ? extent.intersection(terrain.extent) : extent;
}

class ImageryFiles final : public TileFiles {
 public:
  ImageryFiles(const std::shared_ptr<const TileStore>& store, const TerrainTable& terrain,
               const LocalToGlobe& to_globe, std::unique_ptr<cache::Entry> in_cache = nullptr)
      : in_cache_(std::move(in_cache)),
        drawing_(store),
        details_(decode_imagery_details(store->table().layers.at(Layer::imagery).details)),
        area_(shown_area(store->table(), terrain)),
        tileset_{.format = details_.format,
                 .max_zoom = layer().finest_level(),
                 .bounds = area_,
                 .attribution = details_.attribution},
        empty_tile_(imaging::encode_tile({imagery_tile_pixels, imagery_tile_pixels, glm::u8vec4(0)},
                                         details_)) {
    if (!to_globe) return;
    to_local_.emplace(to_globe, area_, (terrain.lowest + terrain.highest) / 2);
    tileset_.bounds = to_local_->degrees_round(area_);
    if (!is_on_map()) return;
    tileset_.max_zoom = mercator::zoom_for(layer().tiles().back().edge, imagery_tile_pixels,
                                           tileset_.bounds.centre().y, imaging::deepest_zoom);
  }

  [[nodiscard]] bool is_on_map() const { return !tileset_.bounds.empty(); }

  [[nodiscard]] std::vector<std::string> names() const override {
    std::vector<std::string> names{std::string(imagery_description)};
    add_names({}, !is_sparse(), names);
    return names;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == imagery_description) return bytes_from(description());
    const std::optional<TileKey> named = tileset_.tile_named(name);
    if (!named) return std::nullopt;
    const TileKey key = with_rows_reversed(*named);
    if (to_local_) return draw_from_local(key);
    if (std::optional<Bytes> stored = layer().read(key)) return stored;
    const std::shared_ptr<const Picture> enlarged = drawing_.tile(key);
    return enlarged ? imaging::encode_tile(*enlarged, details_) : empty_tile_;
  }

 private:
  [[nodiscard]] const Imagery& layer() const { return drawing_.layer(); }

  /// Whether the pictures are specks in their bounds, with too many empty tiles to write.
  [[nodiscard]] bool is_sparse() const {
    uint64_t inside = 0;
    for (int zoom = 0; zoom <= tileset_.max_zoom; ++zoom)
      inside += mercator::tiles_over(tileset_.bounds, zoom).count();
    return inside > 20 * layer().tiles().size() + 100000;
  }

  [[nodiscard]] std::string description() const {
    OrderedJson json = OrderedJson::parse(tileset_.to_json());
    if (is_sparse()) json["talus"]["sparse"] = true;
    return compact_text(json);
  }

  /// Depth first, so that tiles which are drawn from the same stored ones come together.
  void add_names(TileKey key, bool lists_all, std::vector<std::string>& names) const {
    if (key.level > tileset_.max_zoom ||
        !mercator::tiles_over(tileset_.bounds, key.level).contains(key))
      return;
    names.push_back(tileset_.tile_name(key));
    if (!lists_all && !has_own_detail(with_rows_reversed(key))) return;
    for (int quadrant = 0; quadrant < 4; ++quadrant)
      add_names(key.child(quadrant), lists_all, names);
  }

  /// Whether the layer has stored tiles under this one that are about as fine.
  [[nodiscard]] bool has_own_detail(TileKey key) const {
    if (!to_local_) return layer().tile_showing(key) == key;
    const Box2 degrees = ImageryGrid::web_mercator().box(key);
    std::array corners{degrees.low, degrees.high, glm::dvec2(degrees.low.x, degrees.high.y),
                       glm::dvec2(degrees.high.x, degrees.low.y)};
    to_local_->apply(corners);
    // The tiles of this level are wider, so one that is under it holds one of its corners.
    const int level = std::max(layer().finest_level() - (tileset_.max_zoom - key.level) - 2, 0);
    return std::ranges::any_of(corners, [&](glm::dvec2 corner) {
      const TileKey under = layer().key_at(corner, level);
      return std::isnan(corner.x) || layer().tile_showing(under) == under;
    });
  }

  [[nodiscard]] Bytes draw_from_local(TileKey key) const {
    const auto canvas = imaging::Canvas::of_tile(ImageryGrid::web_mercator(), key);
    const auto to_local = [this](std::span<glm::dvec2> positions) { to_local_->apply(positions); };
    const Picture tile =
        imaging::to_picture(drawing_.draw(canvas, canvas.window_over(tileset_.bounds), to_local));
    return imaging::encode_tile(tile, details_);
  }

  /// Keeps the archive of loose pictures.
  std::unique_ptr<cache::Entry> in_cache_;
  imaging::LayerDrawing drawing_;
  ImageryDetails details_;
  Box2 area_;
  WebTileset tileset_;
  Bytes empty_tile_;
  std::optional<GlobeToLocal> to_local_;
};

std::unique_ptr<TileFiles> if_on_map(std::unique_ptr<ImageryFiles> files) {
  return files->is_on_map() ? std::move(files) : nullptr;
}

}  // namespace

std::unique_ptr<TileFiles> imagery_files(const std::shared_ptr<const TileStore>& store,
                                         const LocalToGlobe& to_globe) {
  const TerrainTable& table = store->table();
  if (!table.layers.contains(Layer::imagery) || shown_area(table, table).empty()) return nullptr;
  return if_on_map(std::make_unique<ImageryFiles>(store, table, to_globe));
}

std::unique_ptr<TileFiles> picture_files(const std::vector<std::string>& pictures,
                                         const std::shared_ptr<const TileStore>& terrain,
                                         const LocalToGlobe& to_globe, Summary& summary,
                                         const RunOptions& run) {
  const TerrainTable table = terrain ? terrain->table() : TerrainTable{Frame::globe};
  uint64_t id =
      hash_text(terrain ? resolved_path(terrain->path()).string() : "", hash_text("pictures"));
  for (const std::string& picture : pictures)
    id = hash_text(std::filesystem::absolute(picture).string(), id);
  auto entry = std::make_unique<cache::Entry>(cache::Kind::cooks, id);
  const std::filesystem::path archive = entry->folder() / "imagery.talus";

  ImageryOptions options;
  if (table.frame == Frame::local && has_ground(table)) options.bounds = table.extent;
  RunOptions in_cache = run;
  in_cache.force = true;
  Summary made;
  try {
    imaging::make_layer(pictures, archive, imaging::Ground::of(table), options, in_cache, made);
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("{} The options for pictures are those of `talus imagery`.", error.what());
  }
  for (const std::string& warning : made.warnings()) summary.warn(warning);
  auto files = if_on_map(
      std::make_unique<ImageryFiles>(open_store(archive), table, to_globe, std::move(entry)));
  if (!files) fail("{}: lies nearer to a pole than a page can show pictures.", pictures.front());
  return files;
}

}  // namespace talus
