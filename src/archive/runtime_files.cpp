#include "archive/runtime_files.h"

#include "archive/archive_store.h"
#include "archive/cesium_folder.h"
#include "archive/packed_store.h"
#include "core/fail.h"
#include "formats/runtime_layout.h"
#include "formats/splat_tile.h"
#include "formats/tile_name.h"
#include "store/ready_sources.h"

namespace talus {
namespace {

TerrainTable published_table(const TerrainTable& own) {
  TerrainTable table = without_private_paths(own);
  change_textures(
      table, [](const std::string& path) { return path.substr(path.find_last_of("/\\") + 1); });
  return table;
}

}  // namespace

RuntimeFiles::RuntimeFiles(const std::shared_ptr<const TileStore>& store)
    : store_(std::dynamic_pointer_cast<const PackedStore>(store)) {
  if (!store_) fail("{}: is neither an archive nor a Cesium folder.", store->name());
}

std::vector<std::string> RuntimeFiles::names() const {
  std::vector<std::string> all{std::string(runtime_table_name)};
  for (const auto& [layer, info] : store_->table().layers) {
    all.push_back(runtime_index_name(layer));
    for (const TileEntry& entry : store_->index(layer))
      all.push_back(runtime_tile_name(layer, entry.key));
  }
  return all;
}

std::optional<Bytes> RuntimeFiles::read(std::string_view name) const {
  if (name == runtime_table_name) return encode_runtime_table(published_table(store_->table()));
  for (const auto& [layer, info] : store_->table().layers) {
    if (name == runtime_index_name(layer)) return index_file(layer);
    const std::string folder = std::string(to_string(layer)) + '/';
    if (!name.starts_with(folder)) continue;
    const std::optional<TileKey> key = parse_tile_name(name.substr(folder.size()), ".bin");
    std::optional<PackedTile> tile = key ? store_->packed(layer, *key) : std::nullopt;
    if (!tile) break;
    // Unpacking says what is wrong.
    if (!is_intact(*tile)) return unpack_tile(*tile, store_->is_folder(), store_->name());
    return std::move(tile->body);
  }
  return std::nullopt;
}

Bytes RuntimeFiles::index_file(Layer layer) const {
  RuntimeIndex index{.digest = store_->table().layers.at(layer).digest,
                     .from_folder = store_->is_folder(),
                     .entries = store_->index(layer)};
  for (const TileEntry& entry : index.entries)
    index.checksums.push_back(store_->checksum(layer, entry.key));
  return encode_runtime_index(index);
}

bool holds_runtime_files(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::filesystem::is_regular_file(folder / runtime_table_name, absent) &&
         !std::filesystem::exists(folder / "layer.json", absent);
}

void change_textures(TerrainTable& table, std::string (*change)(const std::string&)) {
  const auto change_all = [change](std::vector<Material>& materials) {
    for (Material& material : materials) material.texture = change(material.texture);
  };
  change_all(table.materials);
  for (auto& [layer, info] : table.layers) {
    change_all(info.materials);
    if (layer != Layer::splat) continue;
    std::vector<Material> painted = decode_splat_details(info.details);
    change_all(painted);
    info.details = encode_splat_details(painted);
  }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as the other sources take theirs
std::shared_ptr<const TileSource> archive_source(FileBytes archive) {
  const std::shared_ptr<const TileStore> store = open_archive_store(archive);
  require_whole(*store);
  return ready_source(store->name(), [files = RuntimeFiles(store)](const std::string& file) {
    return files.read(file);
  });
}

}  // namespace talus
