#include "polygons/polygon_shards.h"

#include "archive/open_store.h"
#include "archive/workspace.h"
#include "formats/json.h"
#include "polygons/polygon_layer.h"
#include "polygons/refit_polygons.h"
#include "polygons/upper_tiles.h"

namespace talus {
namespace {

struct JoinedPolygonShards {
  FeatureFates fates;
  OrderedJson properties;
  int top_level = 0;
  /// Its terrain and height range.
  PolygonOptions options;
};

/// Nothing for "--shard 1/1", which is a finished layer.
std::optional<JoinedPolygonShards> join_shard_details(
    std::span<const std::filesystem::path> shards) {
  JoinedPolygonShards joined;
  for (const std::filesystem::path& path : shards) {
    const LayerInfo layer = open_store_or_shard(path)->table().layers.at(Layer::polygons);
    if (layer.shard.count == 1) return std::nullopt;
    try {
      read_json(layer.details, "its description", [&](const nlohmann::json& details) {
        joined.fates.add(details.at("features"));
        joined.top_level = json_integer<uint8_t>(details.at("top_level"), "top_level");
        joined.options.height_range = {details.at("height_range").at(0).get<double>(),
                                       details.at("height_range").at(1).get<double>()};
        // Machines may see the terrain under different folders.
        if (std::error_code absent; !std::filesystem::exists(joined.options.terrain, absent))
          joined.options.terrain = details.at("terrain").get<std::string>();
        joined.properties = OrderedJson::parse(layer.details).at("properties");
      });
    } catch (const Error& error) {
      fail("{}: {}. Make the shard again.", path.string(), error.what());
    }
  }
  return joined;
}

std::shared_ptr<const TileStore> ground_for_merge(const std::filesystem::path& output,
                                                  const std::filesystem::path& recorded) {
  std::shared_ptr<const TileStore> own = ground_in_output(output);
  if (own || recorded.empty()) return own;
  if (std::error_code absent; !std::filesystem::exists(recorded, absent)) {
    fail("{}: has no ground, and the shards' --terrain is not at {}. Merge into that terrain.",
         output.string(), recorded.string());
  }
  return open_store(recorded);
}

}  // namespace

std::string polygon_shard_details(const FeatureFates& fates, const OrderedJson& properties,
                                  const PolygonGrid& grid, const PolygonOptions& options) {
  return compact_text(OrderedJson{
      {"features", fates.to_json()},
      {"properties", properties},
      {"top_level", grid.top_level},
      {"height_range", {options.height_range.x, options.height_range.y}},
      {"terrain", options.terrain.empty() ? "" : resolved_path(options.terrain).string()}});
}

void finish_polygons(WorkingCopy& joined, std::span<const std::filesystem::path> shards,
                     const RunOptions& run, Summary& summary) {
  const RunOptions frugal = with_polygon_memory(run);
  std::optional<JoinedPolygonShards> parts = join_shard_details(shards);
  LayerInfo layer = joined.layer(Layer::polygons);
  PolygonChoices choices = PolygonChoices::of_layer(layer);
  PolygonOptions options = parts ? parts->options : PolygonOptions();
  options.shown_levels = choices.shown_levels;
  const std::shared_ptr<const TileStore> terrain =
      ground_for_merge(joined.output(), options.terrain);
  const HeightRanges ground(terrain, options, frugal);
  if (terrain && ground_mark(ground) != choices.ground) {
    refit_polygon_cells(joined, ground, frugal);
    choices.ground = ground_mark(ground);
    layer.vertical_datum = terrain->table().vertical_datum;
  }
  choices.others.clear();
  layer.options = choices.to_json();

  const std::unique_ptr<PolygonOutput> output = PolygonOutput::adding_to(joined);
  if (parts) {
    parts->fates.report(layer.sources, summary);
    if (parts->fates.drawn() == 0)
      fail("{}: the shards draw no polygons, so nothing was written.", joined.output().string());
    std::set<TileKey> made;
    for (const CellRecord& cell : joined.cells()) made.insert(cell.key);
    const PolygonGrid grid{joined.table().frame, layer.root, parts->top_level};
    make_upper_tiles(std::move(made), {grid, choices.layout, ground}, *output, frugal);
    layer.details = polygon_details(parts->fates, parts->properties);
    summary.set("features", parts->fates.drawn());
  }
  report_polygon_tiles(output->publish(layer), summary);
}

}  // namespace talus
