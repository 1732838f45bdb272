#include "archive/cesium_folder.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <mutex>

#include "archive/archive_file.h"
#include "archive/packed_store.h"
#include "core/cache.h"
#include "core/credentials.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/globe.h"
#include "core/hash.h"
#include "core/option_text.h"
#include "core/text.h"
#include "formats/layer_json.h"
#include "formats/table_json.h"
#include "store/cesium_source.h"
#include "store/levels.h"

namespace talus {
namespace {

namespace fs = std::filesystem;

/// The entries of `folder` that are named by a number and `suffix`.
std::vector<std::pair<int, fs::path>> numbered_entries(const fs::path& folder,
                                                       std::string_view suffix) {
  std::vector<std::pair<int, fs::path>> entries;
  std::error_code not_a_folder;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, not_a_folder)) {
    const std::string name = entry.path().filename().string();
    int number = -1;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (number >= 0 && name == fmt::format("{}{}", number, suffix)) {
      entries.emplace_back(number, entry.path());
    }
  }
  return entries;
}

bool is_globe_tile(TileKey key) {
  return key.level >= 0 && key.level <= TileKey::max_level && key.x >= 0 && key.y >= 0 &&
         key.x < 2 << key.level && key.y < 1 << key.level;
}

LayerJson read_layer_json(const fs::path& folder) {
  const fs::path file = folder / "layer.json";
  return readable_layer_json(read_file(file, max_tile_bytes), file.string());
}

uint64_t folder_id(const fs::path& folder) { return hash_text(fs::canonical(folder).string()); }

class CesiumFolder final : public PackedStore {
 public:
  explicit CesiumFolder(const fs::path& folder)
      : PackedStore(folder),
        identity_(platform::file_identity(folder / "layer.json")),
        layer_(read_layer_json(folder)) {
    if (fs::exists(folder / folder_records_name)) {
      records_.emplace(folder / folder_records_name, sql::Database::Mode::read, folder.string());
      table_ = records_->table().value_or(TerrainTable());
      index_ = records_->index(Layer::mesh);
    } else {
      survey();
    }
  }

  [[nodiscard]] const TerrainTable& table() const override { return table_; }

  [[nodiscard]] std::vector<TileEntry> index(Layer layer) const override {
    return layer == Layer::mesh ? index_ : std::vector<TileEntry>();
  }

  [[nodiscard]] bool is_folder() const override { return true; }

  [[nodiscard]] uint64_t checksum(Layer layer, TileKey key) const override {
    const std::optional<uint64_t> recorded = recorded_checksum(key);
    return recorded ? *recorded : packed(layer, key).value().checksum;
  }

  [[nodiscard]] std::optional<PackedTile> packed(Layer layer, TileKey key) const override {
    if (layer != Layer::mesh || !std::ranges::binary_search(index_, key, {}, &TileEntry::key)) {
      return std::nullopt;
    }
    PackedTile tile{layer, {key}, 0, read_file(file_of(key), max_tile_bytes)};
    tile.checksum = recorded_checksum(key).value_or(hash_bytes(tile.body));
    return tile;
  }

  [[nodiscard]] std::vector<std::string> container_faults() const override {
    const std::vector<TileKey> present = keys_on_disk();
    const Availability listed = availability();
    std::vector<std::string> faults;
    const auto unlisted = [&listed](TileKey key) {
      return std::cmp_greater_equal(key.level, listed.size()) ||
             std::ranges::none_of(listed[key.level], [key](const TileRange& range) {
               return range.contains(key.x, key.y);
             });
    };
    if (const auto first = std::ranges::find_if(present, unlisted); first != present.end()) {
      faults.push_back(fmt::format("{} tiles are present but not listed in layer.json, first {}",
                                   std::ranges::count_if(present, unlisted), to_string(*first)));
    }
    if (const std::optional<TileKey> missing = first_missing(listed, present)) {
      faults.push_back(
          fmt::format("layer.json lists tiles that are missing, first {}", to_string(*missing)));
    }
    return faults;
  }

  [[nodiscard]] bool replaced() const override {
    return platform::file_identity(path() / "layer.json") != identity_;
  }

 private:
  [[nodiscard]] fs::path file_of(TileKey key) const {
    return path() / tile_file_name(with_scheme(layer_, key));
  }

  [[nodiscard]] std::optional<uint64_t> recorded_checksum(TileKey key) const {
    if (!records_) return std::nullopt;
    const std::scoped_lock lock(mutex_);
    return records_->checksum(Layer::mesh, key);
  }

  [[nodiscard]] std::vector<TileKey> keys_on_disk() const {
    std::vector<TileKey> keys;
    for (const auto& [level, columns] : numbered_entries(path(), "")) {
      for (const auto& [x, rows] : numbered_entries(columns, "")) {
        for (const auto& [y, file] : numbered_entries(rows, ".terrain")) {
          if (is_globe_tile({level, x, y})) keys.push_back(with_scheme(layer_, {level, x, y}));
        }
      }
    }
    std::ranges::sort(keys);
    return keys;
  }

  /// Nothing for a damaged tile, whose fault is reported when it is asked for.
  [[nodiscard]] std::optional<MeshTile> tile_if_sound(TileKey key) const {
    try {
      return read_mesh(key);
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  /// Makes the index and table of another program's folder.
  void survey() {
    for (const TileKey key : keys_on_disk()) {
      index_.push_back({key, static_cast<float>(globe::level_error(key.level))});
    }
    for (TileEntry& entry : index_) {
      const std::optional<MeshTile> tile = tile_if_sound(entry.key);
      if (!tile) continue;
      entry.lowest = tile->lowest;
      entry.highest = tile->highest;
      entry.count = static_cast<uint32_t>(tile->triangle_count());
      entry.edge = globe_edge_length(entry.key, entry.count);
      entry.stored_size = static_cast<uint32_t>(fs::file_size(file_of(entry.key)));
    }
    table_ = cesium_table(layer_, index_, hash_text(identity_));
  }

  /// The tiles that a client is told of.
  [[nodiscard]] Availability availability() const {
    if (layer_.metadata_availability == 0) return layer_.available;
    Availability levels{{{0, 0, 1, 0}}};
    for (const TileEntry& entry : index_) {
      if (entry.key.level % layer_.metadata_availability != 0) continue;
      const std::optional<MeshTile> tile = tile_if_sound(entry.key);
      if (!tile || tile->metadata.empty()) continue;
      size_t level = entry.key.level;
      for (const std::vector<TileRange>& ranges : decode_tile_availability(tile->metadata)) {
        levels.resize(std::max(levels.size(), ++level + 1));
        levels[level].insert(levels[level].end(), ranges.begin(), ranges.end());
      }
    }
    return levels;
  }

  static std::optional<TileKey> first_missing(const Availability& listed,
                                              const std::vector<TileKey>& present) {
    for (size_t level = 0; level < listed.size(); ++level) {
      for (const TileRange& range : listed[level]) {
        for (int x = range.first_x; x <= range.last_x && range.first_y <= range.last_y; ++x) {
          for (int y = range.first_y; y <= range.last_y; ++y) {
            const TileKey key{static_cast<int>(level), x, y};
            if (!std::ranges::binary_search(present, key)) return key;
          }
        }
      }
    }
    return std::nullopt;
  }

  std::string identity_;
  LayerJson layer_;
  std::optional<ArchiveFile> records_;
  mutable std::mutex mutex_;
  TerrainTable table_;
  std::vector<TileEntry> index_;
};

}  // namespace

std::string tile_file_name(TileKey key) { return to_string(key) + ".terrain"; }

TerrainTable without_private_paths(TerrainTable table) {
  for (auto& [layer, info] : table.layers) {
    for (SourceRecord& source : info.sources) {
      const std::string path = without_credentials(source.path);
      source.path = fs::path(path.substr(0, path.find('?'))).filename().string();
      source.fingerprint.clear();
      for (std::string& setting : source.settings) setting = without_folder(setting);
    }
    for (std::string& setting : info.source_settings) setting = without_folder(setting);
    info.other_inputs.clear();
  }
  return table;
}

void remember_private_paths(const fs::path& folder, const TerrainTable& table) {
  cache::remember(cache::Kind::folder_sources, folder_id(folder), bytes_of(encode_table(table)));
}

TerrainTable with_private_paths(const TileStore& store) {
  if (!fs::is_directory(store.path())) return store.table();
  const auto text = cache::recall(cache::Kind::folder_sources, folder_id(store.path()));
  if (!text) return store.table();
  try {
    const TerrainTable whole = decode_table(text_of(*text));
    return without_private_paths(whole) == store.table() ? whole : store.table();
  } catch (const Error&) {
    return store.table();
  }
}

std::shared_ptr<const TileStore> open_cesium_folder(const fs::path& folder) {
  return std::make_shared<CesiumFolder>(folder);
}

}  // namespace talus
