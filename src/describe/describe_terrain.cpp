#include <algorithm>
#include <nlohmann/json.hpp>

#include "archive/cesium_folder.h"
#include "core/fail.h"
#include "describe/describe.h"
#include "formats/building_details.h"
#include "formats/height_tile.h"
#include "formats/imagery_layout.h"
#include "formats/instance_tile.h"
#include "formats/splat_tile.h"
#include "formats/world_tile.h"
#include "inputs/crs/crs.h"
#include "inputs/files/fingerprints.h"
#include "store/staleness.h"

namespace talus {
namespace {

/// The stale layers, including those whose source files have changed.
std::vector<StaleLayer> all_stale_layers(const TileStore& store, const TerrainTable& table) {
  std::vector<StaleLayer> stale = stale_layers(store);
  // A published terrain's sources are not this machine's files, whatever it calls them.
  if (store.path().empty()) return stale;
  // Paint's two layers have the same inputs, which are then read once.
  const InputLog remembers_checksums;
  for (const auto& [layer, info] : table.layers) {
    for (const std::vector<SourceRecord>* records : {&info.sources, &info.other_inputs}) {
      if (std::ranges::count(stale, layer, &StaleLayer::layer) > 0) break;
      const auto changed = std::ranges::find_if(*records, has_changed);
      if (changed != records->end())
        stale.push_back({layer, StaleLayer::Cause::input_changed, changed->path});
    }
  }
  return stale;
}

/// Adds a row for each level, and returns the layer's own.
Summary describe_levels(Layer layer, const LayerInfo& info, std::span<const TileEntry> index,
                        Summary::Table& levels) {
  int64_t all_bytes = 0;
  for (auto first = index.begin(); first != index.end();) {
    const int level = first->key.level;
    const auto end = std::find_if(
        first, index.end(), [level](const TileEntry& entry) { return entry.key.level != level; });
    int64_t items = 0;
    int64_t bytes = 0;
    uint32_t largest = 0;
    for (const TileEntry& entry : std::span(first, end)) {
      items += entry.count;
      bytes += entry.stored_size;
      largest = std::max(largest, entry.count);
    }
    all_bytes += bytes;
    if (layer == Layer::mesh || layer == Layer::height || layer == Layer::polygons ||
        layer == Layer::buildings) {
      Summary& row = levels.emplace_back();
      row.set("layer", std::string(to_string(layer)));
      row.set("level", level);
      row.set("tiles", end - first);
      row.set("items", items);
      row.set("largest_tile", largest);
      if (level < std::ssize(info.levels) && info.rules != 0 && layer != Layer::buildings)
        row.set("error_m", info.levels[level].error);
      if (level < std::ssize(info.levels) && kind_of(layer).is_ground)
        row.set("edge_m", info.levels[level].edge);
      row.set("size_bytes", bytes);
    }
    first = end;
  }
  Summary row;
  row.set("layer", std::string(to_string(layer)));
  row.set("tiles", index.size());
  row.set("deepest_level", index.empty() ? 0 : index.back().key.level);
  row.set("size_bytes", all_bytes);
  return row;
}

void describe_contents(Layer layer, const LayerInfo& info, std::span<const TileEntry> index,
                       Summary& summary) {
  std::vector<std::string> names;
  if (layer == Layer::mesh) {
    const auto options = nlohmann::json::parse(info.options, nullptr, false);
    const auto bound = options.find("max_error");
    if (bound != options.end() && bound->is_number())
      summary.set("max_error_m", bound->get<double>());
  } else if (layer == Layer::height) {
    const HeightfieldLayout layout = decode_heightfield_layout(info.details);
    summary.set("columns", layout.size.x);
    summary.set("rows", layout.size.y);
    summary.set("spacing_m", std::vector{layout.spacing.x, layout.spacing.y});
    summary.set("height_step_m", layout.step);
  } else if (layer == Layer::splat) {
    for (const Material& material : decode_splat_details(info.details))
      names.push_back(material.name);
    summary.set("splat_layers", names);
  } else if (layer == Layer::instances) {
    for (const InstanceKind& kind : decode_instance_details(info.details))
      names.push_back(kind.name);
    summary.set("instance_kinds", names);
  } else if (layer == Layer::imagery) {
    const ImageryDetails details = decode_imagery_details(info.details);
    summary.set("imagery_format", std::string(image_format_name(details.format)));
    if (!info.levels.empty()) summary.set("imagery_pixel_m", info.levels.back().edge);
    summary.set("imagery_extent", std::vector{info.extent.low.x, info.extent.low.y,
                                              info.extent.high.x, info.extent.high.y});
    if (!details.attribution.empty()) summary.set("imagery_attribution", details.attribution);
  } else if (layer == Layer::buildings) {
    for (const BuildingColumn& column : decode_building_details(info.details).columns)
      names.push_back(column.name);
    int64_t features = 0;
    for (const TileEntry& entry : index) features += entry.count;
    summary.set("building_features", features);
    summary.set("building_attributes", names);
  } else if (layer == Layer::world) {
    for (const WorldMaterial& material : decode_world_details(info.details)) {
      if (names.empty() || names.back() != to_string(material.part))
        names.emplace_back(to_string(material.part));
    }
    if (!names.empty()) summary.set("world_parts", names);
  }
}

Summary::Table material_rows(std::span<const Material> materials) {
  Summary::Table rows;
  for (const Material& material : materials) {
    Summary& row = rows.emplace_back();
    row.set("name", material.name);
    row.set("texture_repeat_m", material.texture_repeat);
    row.set("texture", material.texture);
  }
  return rows;
}

}  // namespace

Summary describe_terrain(const TileStore& store) {
  const TerrainTable table = with_private_paths(store);
  const std::vector<StaleLayer> stale = all_stale_layers(store, table);
  Summary summary;
  for (const StaleLayer& layer : stale) summary.warn(layer.warning());
  summary.set("kind", std::string(store.path().empty() ? "published terrain"
                                  : std::filesystem::is_directory(store.path()) ? "Cesium folder"
                                                                                : "archive"));
  summary.set("frame", std::string(to_string(table.frame)));
  describe_place(table.frame == Frame::globe ? wgs84_crs : table.crs, table.extent, summary);
  summary.set("vertical_datum", table.vertical_datum.empty() ? "unknown" : table.vertical_datum);
  summary.set("lowest_m", table.lowest);
  summary.set("highest_m", table.highest);

  Summary::Table layers;
  Summary::Table levels;
  Summary::Table sources;
  for (const auto& [layer, info] : table.layers) {
    const std::vector<TileEntry> index = store.index(layer);
    try {
      describe_contents(layer, info, index, summary);
    } catch (const Error& error) {
      fail("{}: the {} layer is damaged: {}", store.name(), to_string(layer), error.what());
    }
    Summary& row = layers.emplace_back(describe_levels(layer, info, index, levels));
    row.set("stale", std::ranges::count(stale, layer, &StaleLayer::layer) > 0);
    if (info.shard.count > 1)
      row.set("shard", fmt::format("{}/{}", info.shard.index, info.shard.count));
    for (const SourceRecord& source : info.sources) {
      sources.emplace_back().set("layer", std::string(to_string(layer)));
      sources.back().set("path", source.path);
    }
  }
  summary.set("layers", std::move(layers));
  summary.set("levels", std::move(levels));
  summary.set("materials", material_rows(table.materials));
  summary.set("sources", std::move(sources));
  return summary;
}

}  // namespace talus
