#include "export/cesium/terrain_files.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "core/fail.h"
#include "core/files.h"
#include "export/cesium/cut_tile.h"
#include "export/cesium/full_levels.h"
#include "formats/gzip.h"
#include "formats/layer_json.h"
#include "formats/quantized_mesh.h"
#include "formats/tile_name.h"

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

class FullTerrainFiles final : public TileFiles {
 public:
  explicit FullTerrainFiles(std::shared_ptr<const TileStore> store)
      : store_(std::move(store)), index_(store_->index(Layer::mesh)), layer_(layer_of(*store_)) {
    // QGIS looks for tiles only in this list, and never in the tiles' own.
    if (layer_.metadata_availability > 0 || layer_.available.empty())
      layer_.available = describe_layer(store_->table(), index_).available;
    layer_.metadata_availability = 0;
    // A folder's table has the extent of its deepest tiles, which may be a small part of the data.
    const bool is_folder = std::filesystem::is_directory(store_->path());
    layer_.available =
        with_full_levels(layer_.available, is_folder ? layer_.bounds : store_->table().extent);
  }

  [[nodiscard]] std::vector<std::string> names() const override {
    require_few_enough_files();
    std::vector<std::string> all{"layer.json"};
    for (int level = 0; level < std::ssize(layer_.available); ++level) {
      for (const TileRange& range : layer_.available[level]) {
        for (int x = range.first_x; x <= range.last_x; ++x) {
          for (int y = range.first_y; y <= range.last_y; ++y)
            all.push_back(to_string(TileKey{level, x, y}) + ".terrain");
        }
      }
    }
    return all;
  }

  [[nodiscard]] std::optional<Bytes> read(std::string_view name) const override {
    if (name == "layer.json") return bytes_from(encode_layer_json(layer_));
    const std::optional<TileKey> key = parse_tile_name(name, ".terrain");
    if (!key) return std::nullopt;
    if (std::optional<Bytes> stored = store_->read(Layer::mesh, *key)) return stored;
    if (!lists(*key)) return std::nullopt;
    std::map<TileKey, MeshTile> decoded;
    const auto find = [&](TileKey above) -> std::optional<CutSource> {
      while (above.level > 0 && !is_stored(above)) above = above.parent();
      if (!is_stored(above)) return std::nullopt;
      if (!decoded.contains(above)) decoded.emplace(above, store_->read_mesh(above));
      return CutSource{above, &decoded.at(above)};
    };
    const std::optional<MeshTile> tile = cut_globe_tile(*key, find);
    return tile ? std::optional(encode_mesh_tile(*tile)) : std::nullopt;
  }

  /// Of the finest tiles, beyond the error of those that they are cut from.
  [[nodiscard]] double added_error() const {
    require_few_enough_files();
    const int finest = static_cast<int>(layer_.available.size()) - 1;
    double added = 0;
    for (const TileEntry& entry : index_) {
      const auto is_cut = [&](int quadrant) {
        return !is_stored(entry.key.child(quadrant)) && lists(entry.key.child(quadrant));
      };
      if (entry.key.level >= finest || std::ranges::none_of(std::array{0, 1, 2, 3}, is_cut))
        continue;
      const MeshTile tile = store_->read_mesh(entry.key);
      added = std::max(added, cut_rounding({entry.key, &tile}, finest));
    }
    return added;
  }

 private:
  [[nodiscard]] bool is_stored(TileKey key) const {
    return std::ranges::binary_search(index_, key, {}, &TileEntry::key);
  }

  [[nodiscard]] bool lists(TileKey key) const {
    const auto holds_it = [key](const TileRange& range) { return range.contains(key.x, key.y); };
    return key.level < std::ssize(layer_.available) &&
           std::ranges::any_of(layer_.available[key.level], holds_it);
  }

  /// One small patch of fine ground in a large terrain asks for billions.
  void require_few_enough_files() const {
    constexpr double most_added = 1e6;
    double added = 0;
    for (const std::vector<TileRange>& ranges : layer_.available) {
      for (const TileRange& range : ranges)
        added += (1.0 + range.last_x - range.first_x) * (1.0 + range.last_y - range.first_y);
    }
    added -= static_cast<double>(index_.size());
    if (added <= most_added) return;
    fail(
        "{}: --full-levels would add {:.0f} tiles, and the limit is {:.0f}. Give QGIS `talus "
        "serve`, which cuts them as they are asked for, or export with --to 3dtiles "
        "--uncompressed.",
        store_->name(), added, most_added);
  }

  std::shared_ptr<const TileStore> store_;
  std::vector<TileEntry> index_;
  LayerJson layer_;
};

}  // namespace

std::unique_ptr<const TileFiles> terrain_files(std::shared_ptr<const TileStore> store,
                                               TerrainLevels levels) {
  if (!store->table().layers.contains(Layer::mesh)) {
    fail("{}: has no mesh tiles. Make them with `talus cook`.", store->name());
  }
  if (store->table().frame != Frame::globe) {
    fail(
        "{}: is a local terrain, and Cesium terrain covers the globe. Use --to 3dtiles or add "
        "--site, or cook it again with --frame globe.",
        store->name());
  }
  if (levels == TerrainLevels::full) return std::make_unique<FullTerrainFiles>(std::move(store));
  return std::make_unique<TerrainFiles>(std::move(store));
}

void report_full_levels(std::shared_ptr<const TileStore> store, Summary& summary) {
  const nlohmann::json cooked =
      nlohmann::json::parse(store->table().layers.at(Layer::mesh).options, nullptr, false);
  const double added = std::ceil(FullTerrainFiles(std::move(store)).added_error() * 1e3) / 1e3;
  summary.set("added_error_m", added);
  if (const auto bound = cooked.find("max_error"); bound != cooked.end() && bound->is_number())
    summary.set("error_bound_m", std::ceil((bound->get<double>() + added) * 1e6 - 1e-3) / 1e6);
}

}  // namespace talus
