#include "buildings/make_buildings.h"

#include <nlohmann/json.hpp>

#include "archive/open_store.h"
#include "buildings/building_layer.h"
#include "buildings/building_tree.h"
#include "buildings/footprint_buildings.h"
#include "buildings/model_buildings.h"
#include "core/fail.h"
#include "core/text.h"
#include "formats/layer_kinds.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/crs_options.h"
#include "inputs/files/fingerprints.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"
#include "sources/city/city_files.h"

namespace talus {
namespace {

/// Null unless there is a terrain at `archive`.
std::shared_ptr<const TileStore> terrain_to_build_on(const std::filesystem::path& archive) {
  try {
    return open_store(archive);
  } catch (const Error&) {
    // Whether the file may be replaced is for its writer to say.
    return nullptr;
  }
}

/// The frame, CRS and datum that the buildings take, with the ground if there is any.
TerrainTable building_setting(const TileStore* terrain, const BuildingOptions& options) {
  TerrainTable table = terrain != nullptr ? terrain->table() : TerrainTable{Frame::globe};
  if (has_ground(table)) return table;
  table.extent = {};
  if (table.frame == Frame::globe)
    table.vertical_datum = lower_case(options.geoid) == "none" ? "" : ellipsoid_datum;
  return table;
}

[[noreturn]] void fail_for_no_buildings(const std::string& source, const Summary& summary) {
  std::string reasons;
  for (const std::string& warning : summary.warnings()) reasons += "\n  " + warning;
  if (summary.number("skipped_off_the_ground") > 0) {
    reasons +=
        "\n  Its buildings miss the terrain. Check its CRS (--source-crs), and that east comes "
        "before "
        "north.";
  }
  if (summary.number("skipped_by_filter") > 0) reasons += "\n  No building matches --where.";
  fail("{}: no buildings to stand on the ground, so nothing was written.{}", source, reasons);
}

void report_building_tiles(std::span<const TileEntry> index, Summary& summary) {
  int64_t bytes = 0;
  for (const TileEntry& entry : index) bytes += entry.stored_size;
  summary.set("tiles", index.size());
  summary.set("deepest_level", index.back().key.level);
  summary.set("size_bytes", bytes);
}

}  // namespace

bool is_city_model(const std::string& source, const std::string& encoding) {
  return !find_city_files(source, encoding).empty();
}

Summary make_buildings(std::span<const std::string> sources, const std::filesystem::path& archive,
                       const BuildingOptions& given, const RunOptions& run) {
  if (sources.empty()) fail("no source of buildings was given.");
  if (!is_archive_path(archive)) {
    fail(
        "{}: buildings go into an archive, whose name ends in .talus. `talus export --site` then "
        "writes them as 3D Tiles.",
        archive.string());
  }
  const InputLog inputs;
  const BuildingOptions options = settled(given);
  check_encoding(options.encoding);
  const std::shared_ptr<const TileStore> terrain = terrain_to_build_on(archive);
  const TerrainTable table = building_setting(terrain.get(), options);
  WorkingCopy working_copy(archive,
                           {.job = Layer::buildings, .frame = table.frame, .force = run.force});
  working_copy.set_crs(table.crs, same_crs);

  Summary remarks;
  BuildingSet buildings(table.frame, table.extent, options.properties,
                        scratch_for(run, working_copy.scratch_folder()));
  for (const std::string& source : sources) {
    if (const auto files = find_city_files(source, options.encoding); !files.empty()) {
      add_model_buildings(files, table, options, run, buildings, remarks);
    } else {
      add_footprint_buildings(source, table, options, run, buildings, remarks);
    }
  }
  if (buildings.entries().empty()) fail_for_no_buildings(sources[0], remarks);
  if (const std::vector<std::string> missing = buildings.missing_attributes(); !missing.empty())
    remarks.warn(fmt::format("--properties names {}, which no building has.", first_few(missing)));

  const BuildingDetails details = buildings.details();
  const BuildingTree tree =
      plan_building_tree(buildings.entries(), table.frame, details.columns.size());
  std::vector<TileEntry> tiles;
  for (const BuildingNode& node : tree.nodes) tiles.push_back({node.key, node.error});
  const auto load = [&](size_t place) {
    BuildingTile tile{tree.nodes[place].bounds, {}};
    for (const uint32_t i : tree.nodes[place].buildings)
      tile.buildings.push_back(buildings.building(buildings.entries()[i]));
    return tile;
  };
  const FittedBuildings fitted = store_building_tiles(working_copy, std::move(tiles), load,
                                                      GroundFit(terrain, table.frame, run), run);
  remarks.count("skipped_off_the_ground", fitted.off_the_ground);
  if (fitted.shown == 0) {
    working_copy.abandon();
    fail_for_no_buildings(sources[0], remarks);
  }

  LayerInfo& layer = working_copy.layer(Layer::buildings);
  layer = {
      .root = tree.root, .vertical_datum = table.vertical_datum, .extent = tree.nodes[0].bounds};
  layer.options = compact_text(OrderedJson{{"where", options.where}});
  layer.details = encode_building_details(details);
  take_checksums(inputs);
  describe_inputs(sources, inputs, layer);

  Summary summary;
  summary.set("output", archive.string());
  summary.set("frame", std::string(to_string(table.frame)));
  summary.set("buildings", fitted.shown);
  summary.set("attributes", details.columns.size());
  report_building_tiles(working_copy.index(Layer::buildings), summary);
  summary.count("tiles_kept", fitted.tiles_kept);
  summary.set("changed", working_copy.publish());
  summary.merge(remarks);
  fitted.warn_of_heights(summary);
  if (!has_ground(table)) {
    summary.note(
        "The archive has no ground, so footprints stand at a height of zero and models at their "
        "own. "
        "They follow any ground that is cooked into it later.");
  }
  return summary;
}

}  // namespace talus
