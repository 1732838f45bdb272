#include "archive/first_release.h"

#include <algorithm>

#include <fstream>
#include "archive/cesium_folder.h"
#include "core/hash.h"
#include "formats/height_tile.h"
#include "formats/layer_json.h"
#include "formats/layer_kinds.h"
#include "talus/core/error.h"

namespace talus::first_release {

std::vector<std::string> listed_files(const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::ifstream list(folder / file_list);
  for (std::string name; std::getline(list, name);) {
    if (stays_inside(name)) names.push_back(name);
  }
  return names;
}

void share_out_totals(TerrainTable& table, const ArchiveFile& file) {
  const auto has_extent = [](const auto& layer) { return !layer.second.extent.empty(); };
  if (table.extent.empty() || std::ranges::any_of(table.layers, has_extent)) return;
  const bool has_both = table.layers.contains(Layer::mesh) && table.layers.contains(Layer::height);
  for (auto& [layer, info] : table.layers) {
    if (kind_of(layer).follows_grid) continue;
    info.vertical_datum = table.vertical_datum;
    info.extent = table.extent;
    info.lowest = table.lowest;
    info.highest = table.highest;
    if (layer == Layer::mesh) info.materials = table.materials;
    if (layer == Layer::height) info.extent = decode_heightfield_layout(info.details).extent();
    if (!has_both) continue;
    if (layer == Layer::mesh) info.extent = table.extent.intersection(info.root);
    std::tie(info.lowest, info.highest) = file.height_range(layer);
  }
}

std::optional<Manifest> manifest_of_cooked_folder(const std::filesystem::path& folder) {
  const std::filesystem::path path = folder / folder_records_name;
  std::error_code absent;
  if (!std::filesystem::exists(folder / file_list, absent) || !looks_like_archive(path))
    return std::nullopt;
  try {
    const ArchiveFile records(path, sql::Database::Mode::read, folder.string());
    Manifest manifest{std::string(kind_of(Layer::mesh).command)};
    records.for_each_tile(Layer::mesh, [&](const PackedTile& tile, TileKey /*cell*/) {
      manifest.files[tile_file_name(tile.entry.key)] = tile.checksum;
    });
    LayerJson layer =
        describe_layer(records.table().value_or(TerrainTable()), records.index(Layer::mesh));
    // That release wrote no such mark.
    layer.heights_were_kept = false;
    manifest.files["layer.json"] = hash_text(encode_layer_json(layer));
    manifest.files[std::string(folder_records_name)] = hash_file(path).value_or(0);
    return manifest;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace talus::first_release
