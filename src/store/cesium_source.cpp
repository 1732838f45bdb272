#include "store/cesium_source.h"

#include <algorithm>
#include <atomic>
#include <tuple>

#include "core/fail.h"
#include "core/globe.h"
#include "core/hash.h"
#include "formats/gzip.h"
#include "formats/json.h"
#include "formats/layer_kinds.h"
#include "formats/quantized_mesh.h"
#include "store/fetching.h"
#include "store/levels.h"

namespace talus {
namespace {

constexpr int64_t most_listed_tiles = 4'000'000;
/// Opening reads the levels that have no more tiles than this between them.
constexpr size_t most_measured_tiles = 64;
/// And at most this many tiles that list their descendants.
constexpr size_t most_listing_tiles = 1024;
/// A layer.json longer than this is read again with only a share of the tiles.
constexpr size_t layer_json_bytes_per_tile = 32 << 10;

Bytes unless_gzipped(ByteView bytes) {
  return is_gzip(bytes) ? gunzip(bytes, max_tile_bytes) : Bytes(bytes.begin(), bytes.end());
}

/// talus puts a digest in the version. Its bounds are the data's, which other programs' often are
/// not.
bool is_from_talus(const LayerJson& layer) {
  return layer.heights_were_kept || !layer.outline.empty() ||
         (layer.version.starts_with("1.0.") && layer.version.size() >= 8);
}

class CesiumSource final : public TileStore {
 public:
  CesiumSource(std::shared_ptr<const TileSource> source, ByteView layer_json)
      : TileStore(source->name(), {}),
        source_(std::move(source)),
        layer_(readable_layer_json(layer_json, name() + ": layer.json")),
        tiles_per_check_(1 + layer_json.size() / layer_json_bytes_per_tile) {
    list_tiles();
    const size_t measured = measure_coarse_tiles();
    estimate_fine_tiles(measured);
    table_ = cesium_table(layer_, index_, hash_bytes(layer_json));
    LayerInfo& info = table_.layers.at(Layer::mesh);
    if (is_from_talus(layer_)) {
      info.rules = kind_of(Layer::mesh).method_version;
      info.extent = layer_.bounds;
      if (!layer_.heights_were_kept) info.vertical_datum = "ellipsoid";
    }
    if (const auto heights = heights_of_leaves_in(std::span(index_).first(measured), info.extent))
      std::tie(info.lowest, info.highest) = *heights;
    derive_totals(table_);
  }

  [[nodiscard]] const TerrainTable& table() const override { return table_; }

  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const override {
    return layer == Layer::mesh ? index_ : std::vector<TileEntry>();
  }

  [[nodiscard]] std::optional<Bytes> read(Layer layer, TileKey key) const override {
    if (layer != Layer::mesh || find(key) == nullptr) return std::nullopt;
    PendingFile file = ask_for(key);
    if (is_from_talus(layer_) && hash_value(key) % tiles_per_check_ == 0) check_version();
    if (replaced_) fail("{}: has been replaced since it was opened. Open it again.", name());
    return unpacked(key, std::move(file).take());
  }

  [[nodiscard]] std::vector<std::string> container_faults() const override { return {}; }
  [[nodiscard]] bool replaced() const override { return replaced_; }

 private:
  [[nodiscard]] std::string file_of(TileKey key) const {
    return to_string(with_scheme(layer_, key)) + ".terrain";
  }
  [[nodiscard]] PendingFile ask_for(TileKey key) const { return {source_, file_of(key)}; }

  [[nodiscard]] const TileEntry* find(TileKey key) const {
    const auto found = std::ranges::lower_bound(index_, key, {}, &TileEntry::key);
    return found != index_.end() && found->key == key ? &*found : nullptr;
  }

  /// Tiles have no checksums here, so only layer.json can tell that they are another terrain's.
  void check_version() const {
    const std::optional<Bytes> now = PendingFile(source_, "layer.json").take();
    if (!now || hash_bytes(*now) == table_.layers.at(Layer::mesh).digest) return;
    if (readable_layer_json(*now, name() + ": layer.json").version != layer_.version)
      replaced_ = true;
  }

  [[nodiscard]] Bytes unpacked(TileKey key, const std::optional<Bytes>& file) const {
    if (!file) {
      fail(
          "{}: {} is listed but missing. If the terrain was replaced since it was opened, open it "
          "again. Otherwise copy all its files again.",
          name(), file_of(key));
    }
    try {
      return unless_gzipped(*file);
    } catch (const Error& error) {
      fail("{}: {}: {}. Copy the terrain's files again.", name(), file_of(key), error.what());
    }
  }

  /// Calls `visit(entry, tile)` for those that are sound. The others' faults are reported when they
  /// are asked for.
  template <class Visit>
  void read_together(std::span<TileEntry> entries, const Visit& visit) const {
    std::vector<PendingFile> files;
    for (const TileEntry& entry : entries) files.push_back(ask_for(entry.key));
    for (size_t i = 0; i < entries.size(); ++i) {
      const std::optional<Bytes> file = std::move(files[i]).take();
      std::optional<MeshTile> tile;
      try {
        tile = decode_mesh_tile(unpacked(entries[i].key, file));
      } catch (const Error&) {
        continue;
      }
      entries[i].stored_size = static_cast<uint32_t>(file->size());
      visit(entries[i], *tile);
    }
  }

  void add_listed(const Availability& levels, int first_level) {
    for (int level = first_level;
         level <= TileKey::max_level && level - first_level < std::ssize(levels); ++level) {
      for (const TileRange& range : levels[level - first_level]) {
        const int last_x = std::min(range.last_x, (2 << level) - 1);
        const int last_y = std::min(range.last_y, (1 << level) - 1);
        if (last_x < range.first_x || last_y < range.first_y) continue;
        const int64_t count = int64_t{last_x - range.first_x + 1} * (last_y - range.first_y + 1);
        if (std::ssize(index_) + count > most_listed_tiles) fail_too_large();
        for (int x = range.first_x; x <= last_x; ++x) {
          for (int y = range.first_y; y <= last_y; ++y) index_.push_back({{level, x, y}});
        }
      }
    }
  }

  [[noreturn]] void fail_too_large() const {
    fail(
        "{}: lists too many tiles. The limit is {}, and {} that list others. Copy the part that "
        "you need into a folder.",
        name(), most_listed_tiles, most_listing_tiles);
  }

  void sort_index() {
    std::ranges::sort(index_, {}, &TileEntry::key);
    index_.erase(std::ranges::unique(index_, {}, &TileEntry::key).begin(), index_.end());
  }

  void list_tiles() {
    const int step = layer_.metadata_availability;
    add_listed(step == 0 ? layer_.available : Availability{{{0, 0, 1, 0}}}, 0);
    sort_index();
    size_t asked = 0;
    for (int level = 0; step > 0 && level < TileKey::max_level; level += step) {
      std::vector<TileEntry> listing;
      std::ranges::copy_if(index_, std::back_inserter(listing),
                           [&](const TileEntry& entry) { return entry.key.level == level; });
      asked += listing.size();
      if (asked > most_listing_tiles) fail_too_large();
      read_together(listing, [&](const TileEntry& /*entry*/, const MeshTile& tile) {
        if (!tile.metadata.empty()) add_listed(decode_tile_availability(tile.metadata), level + 1);
      });
      sort_index();
    }
    if (index_.empty() || index_.front().key.level > 0) {
      fail("{}: layer.json does not say which tiles there are. Copy the folder, and open that.",
           name());
    }
  }

  /// Returns how many entries, from the first, it has read the tiles of.
  size_t measure_coarse_tiles() {
    size_t count = index_.size();
    if (count > most_measured_tiles) {
      const TileKey first_left{index_[most_measured_tiles].key.level, 0, 0};
      count = std::ranges::lower_bound(index_, first_left, {}, &TileEntry::key) - index_.begin();
    }
    read_together(std::span(index_).first(count), [](TileEntry& entry, const MeshTile& tile) {
      entry.lowest = tile.lowest;
      entry.highest = tile.highest;
      entry.count = static_cast<uint32_t>(tile.triangle_count());
    });
    return count;
  }

  void estimate_fine_tiles(size_t measured) {
    constexpr float deepest_sea = -12000;
    constexpr float highest_peak = 10000;
    constexpr uint32_t likely_triangles = 4096;
    const int last_measured = index_[measured - 1].key.level;
    for (TileEntry& entry : index_) {
      entry.error = static_cast<float>(globe::level_error(entry.key.level));
      if (entry.count == 0) {
        const int above = std::min(last_measured, entry.key.level - 1);
        const TileEntry* known = above >= 0 ? find(entry.key.ancestor(above)) : nullptr;
        entry.count = likely_triangles;
        entry.lowest = deepest_sea;
        entry.highest = highest_peak;
        if (known != nullptr) {
          // Clients hang skirts of five times a level's error, trusting that it is never exceeded.
          const float margin = 5 * known->error;
          entry.lowest = std::max(known->lowest - margin, std::min(known->lowest, deepest_sea));
          entry.highest = std::min(known->highest + margin, std::max(known->highest, highest_peak));
        }
      }
      entry.edge = globe_edge_length(entry.key, entry.count);
    }
  }

  std::shared_ptr<const TileSource> source_;
  LayerJson layer_;
  size_t tiles_per_check_;
  mutable std::atomic<bool> replaced_ = false;
  TerrainTable table_;
  std::vector<TileEntry> index_;
};

}  // namespace

LayerJson readable_layer_json(ByteView bytes, const std::string& name) {
  try {
    LayerJson layer = decode_layer_json(text_of(unless_gzipped(bytes)));
    if (layer.projection != "EPSG:4326")
      fail("only EPSG:4326 is supported, not {}", layer.projection);
    if (layer.scheme != "tms" && layer.scheme != "slippyMap") {
      fail("the scheme is \"{}\", and clients only know tms and slippyMap", layer.scheme);
    }
    if (!layer.tile_template.starts_with("{z}/{x}/{y}.terrain")) {
      fail("tiles are named \"{}\", and only {{z}}/{{x}}/{{y}}.terrain is supported",
           layer.tile_template);
    }
    return layer;
  } catch (const Error& error) {
    fail("{}: {}.", name, error.what());
  }
}

TileKey with_scheme(const LayerJson& layer, TileKey key) {
  return layer.scheme == "tms" ? key : TileKey{key.level, key.x, (1 << key.level) - 1 - key.y};
}

TerrainTable cesium_table(const LayerJson& layer, std::span<const TileEntry> index,
                          uint64_t digest) {
  Box2 deepest;
  Box3 bounds;
  for (const TileEntry& entry : index) {
    const Box2 box = tile_box(globe::root(), entry.key);
    if (entry.key.level == index.back().key.level) deepest.add(box);
    // A damaged tile has no edge length, and no heights.
    if (entry.edge > 0) bounds.add(Box3{{box.low, entry.lowest}, {box.high, entry.highest}});
  }
  TerrainTable table;
  table.frame = Frame::globe;
  LayerInfo& info = table.layers[Layer::mesh];
  if (layer.heights_were_kept) info.source_settings = {"geoid=none"};
  // Many programs write a whole hemisphere as the bounds.
  info.extent = deepest.intersects(layer.bounds) ? deepest.intersection(layer.bounds) : deepest;
  info.lowest = bounds.empty() ? 0 : bounds.low.z;
  info.highest = bounds.empty() ? 0 : bounds.high.z;
  derive_totals(table);
  info.root = globe::root();
  info.levels = measure_levels(index);
  info.digest = digest;
  std::vector<std::string> extensions = layer.extensions;
  // Availability is always listed in full when the terrain is served or exported.
  std::erase(extensions, "metadata");
  info.details = with_outline(json_text(nlohmann::json{{"extensions", extensions}}), layer.outline);
  return table;
}

std::shared_ptr<const TileStore> open_cesium_source(std::shared_ptr<const TileSource> source,
                                                    ByteView layer_json) {
  return std::make_shared<CesiumSource>(std::move(source), layer_json);
}

}  // namespace talus
