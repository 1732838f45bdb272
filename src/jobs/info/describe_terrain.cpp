#include <algorithm>
#include <nlohmann/json.hpp>

#include "archive/tile_store.h"
#include "core/fail.h"
#include "formats/height_tile.h"
#include "formats/instance_tile.h"
#include "formats/rules.h"
#include "formats/splat_tile.h"
#include "jobs/info/describe.h"
#include "sources/catalogue.h"
#include "sources/crs.h"

namespace talus {
namespace {

std::string_view command_that_makes(Layer layer) {
  switch (layer) {
    case Layer::mesh:
      return "cook";
    case Layer::height:
    case Layer::normal:
      return "bake";
    case Layer::splat:
    case Layer::instances:
      return "paint";
    case Layer::polygons:
      break;
  }
  return "polygons";
}

/// The first source that is still where it was, but has changed.
const SourceRecord* changed_source(const LayerInfo& info) {
  const auto found = std::ranges::find_if(info.sources, [](const SourceRecord& source) {
    // Describing an archive must not go to addresses that its maker chose.
    std::error_code absent;
    if (!std::filesystem::is_regular_file(source.path, absent)) return false;
    return file_fingerprint(source.path) != source.fingerprint;
  });
  return found == info.sources.end() ? nullptr : &*found;
}

/// Why the layer should be made again, or nothing.
std::string staleness(Layer layer, const LayerInfo& info) {
  if (info.stale) return "a layer that it was made from has changed";
  if (is_stale(layer, info)) return "it was made by older rules";
  const SourceRecord* source = changed_source(info);
  return source == nullptr ? "" : source->path + " has changed";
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
    if (layer == Layer::mesh || layer == Layer::height || layer == Layer::polygons) {
      Summary& row = levels.emplace_back();
      row.set("layer", std::string(to_string(layer)));
      row.set("level", level);
      row.set("tiles", end - first);
      row.set("items", items);
      row.set("largest_tile", largest);
      if (level < std::ssize(info.levels) && info.rules != 0)
        row.set("error_m", info.levels[level].error);
      if (level < std::ssize(info.levels) && layer != Layer::polygons)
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

void describe_contents(Layer layer, const LayerInfo& info, Summary& summary) {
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

Summary describe_terrain(const std::filesystem::path& path) {
  const std::shared_ptr<const TileStore> store = TileStore::open_any(path);
  const TerrainTable& table = store->table();
  Summary summary;
  summary.set("kind", std::string(std::filesystem::is_directory(store->path()) ? "Cesium folder"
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
    try {
      describe_contents(layer, info, summary);
    } catch (const Error& error) {
      fail("{}: the {} layer is damaged: {}", path.string(), to_string(layer), error.what());
    }
    Summary& row = layers.emplace_back(describe_levels(layer, info, store->index(layer), levels));
    const std::string reason = staleness(layer, info);
    row.set("stale", !reason.empty());
    if (!reason.empty()) {
      summary.warn(fmt::format("the {} layer is stale, since {}. Run `talus {}` again.",
                               to_string(layer), reason, command_that_makes(layer)));
    }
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
