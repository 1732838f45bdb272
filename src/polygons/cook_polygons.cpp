#include "polygons/cook_polygons.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "archive/manifest.h"
#include "archive/open_store.h"
#include "archive/workspace.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "core/text.h"
#include "formats/vctr/vctr.h"
#include "inputs/crs/crs.h"
#include "inputs/files/fingerprints.h"
#include "polygons/polygon_layer.h"
#include "polygons/polygon_shards.h"
#include "polygons/polygon_tiler.h"
#include "store/staleness.h"

namespace talus {
namespace {

void check_polygon_options(std::span<const std::string> sources,
                           const std::filesystem::path& output, const PolygonOptions& options) {
  if (sources.empty()) fail("no vector source was given.");
  check_ranges(options);
  if (options.shard.count > 1 && !is_archive_path(output))
    fail("{}: a shard is an archive. End its name in .talus.", output.string());
  if (options.bounds && options.bounds->empty()) {
    fail("--bounds must be west, south, east, north. Across the antimeridian, east passes 180.");
  }
}

/// The ground_version of the Cesium folder that `folder` is the polygons of, if they lie on its
/// ground. Throws an Error if they came there with an export.
std::string joined_ground(const std::filesystem::path& folder, const TileStore* terrain,
                          bool force) {
  const std::filesystem::path whole = resolved_path(folder);
  if (whole.filename() != polygons_folder) return "";
  const auto site = read_manifest(OutputPlace::of_folder(whole.parent_path()).manifest());
  if (!force && site && site->files.contains("polygons/tileset.json") &&
      std::filesystem::exists(whole) &&
      !std::filesystem::exists(OutputPlace::of_folder(whole).manifest())) {
    fail(
        "{}: is part of the output of `talus {}`. Add the polygons to its archive and export that, "
        "or pass --force.",
        folder.string(), site->job);
  }
  const bool lies_on_it =
      terrain != nullptr && resolved_path(terrain->path()) == whole.parent_path();
  return lies_on_it ? ground_version(whole.parent_path()) : "";
}

/// The frame and CRS of the output, and its extent where it has ground.
TerrainTable polygon_setting(const TileStore* own, const TileStore* terrain,
                             const std::filesystem::path& output, const PolygonOptions& options) {
  TerrainTable table;
  table.frame = options.frame.value_or(Frame::globe);
  if (terrain != nullptr) {
    const TerrainTable& ground = terrain->table();
    const TerrainTable& wanted = own != nullptr ? own->table() : ground;
    if (options.frame.value_or(ground.frame) != ground.frame || wanted.frame != ground.frame ||
        !same_crs(wanted.crs, ground.crs)) {
      fail("{}: is not in the frame and CRS that {} is to have.", terrain->path().string(),
           output.string());
    }
    table = {ground.frame, ground.crs, ground.vertical_datum, ground.extent};
  }
  if (table.frame == Frame::local && !is_archive_path(output)) {
    fail(
        "{}: a folder of polygon tiles is on the globe, and these would be in the local frame. "
        "Write them into the terrain's archive, and serve or export that.",
        output.string());
  }
  return table;
}

std::vector<VectorSource> open_polygon_sources(std::span<const std::string> paths,
                                               const PolygonOptions& options, bool has_terrain,
                                               TerrainTable& table, const RunOptions& run) {
  VectorOptions reading{.layers = options.layers,
                        .filter = options.where,
                        .source_crs = options.source_crs,
                        .encoding = options.encoding,
                        .used_fields = options.properties,
                        .target_crs = table.frame == Frame::globe ? wgs84_crs : table.crs,
                        .area = options.bounds,
                        .points = false,
                        .lines = false,
                        .asking = asking_for(false, run.offline),
                        .cancelled = run.cancelled};
  if (table.frame == Frame::local && has_terrain && !reading.area) reading.area = table.extent;
  if (table.frame == Frame::local && table.crs.empty()) {
    reading.assume_target_crs = has_terrain;
    const std::string crs = VectorSource(paths[0], reading).source_crs();
    const CrsInfo info = crs.empty() ? CrsInfo() : describe_crs(crs);
    if (info.geographic || info.unit != 1) {
      fail("{}: is not in metres, and {} has no CRS to project it to. {}", paths[0],
           has_terrain ? "the terrain" : "the new archive",
           has_terrain ? "Make the terrain again, and name the CRS of its sources."
                       : "Give a --terrain.");
    }
    if (!has_terrain) table.crs = reading.target_crs = info.horizontal;
  }
  std::vector<VectorSource> sources;
  for (const std::string& path : paths) sources.emplace_back(path, reading);
  return sources;
}

[[noreturn]] void fail_for_no_polygons(const std::string& source, const Summary& summary) {
  std::string reasons;
  for (const std::string& warning : summary.warnings()) reasons += "\n  " + warning;
  fail("{}: no polygons to tile, so nothing was written.{}", source, reasons);
}

void report_ground(const TileStore* terrain, const PolygonInput& input,
                   const PolygonOptions& options, const std::string& source, Summary& summary) {
  if (terrain == nullptr) {
    summary.note(fmt::format(
        "The ground is taken to lie between {} and {} m. Give --terrain for tight height ranges, "
        "which draw faster.",
        options.height_range.x, options.height_range.y));
    return;
  }
  const TerrainTable& table = terrain->table();
  const auto meets = [&](double shift) {
    const glm::dvec2 by(table.frame == Frame::globe ? shift : 0, 0);
    return table.extent.intersects({input.extent().low + by, input.extent().high + by});
  };
  if (!meets(0) && !meets(360) && !meets(-360)) {
    summary.warn(fmt::format(
        "{}: its features miss the terrain. Check its CRS (--source-crs), and that east comes "
        "before north.",
        source));
  }
}

PolygonChoices choices_of(const PolygonOptions& options, const PolygonInput& input,
                          const HeightRanges& ground, const TileStore* terrain) {
  PolygonChoices choices{options.layout, options.where, options.shown_levels, ground_mark(ground)};
  if (terrain != nullptr && terrain->table().frame == Frame::local && !options.bounds)
    choices.area = terrain->table().extent;
  if (options.shard.count > 1) {
    choices.others =
        fmt::format("precision {}, max-level {}, {} features, {} vertices, properties {:x}",
                    options.precision.value_or(0), options.max_level.value_or(TileKey::max_level),
                    input.store().size(), input.vertices(),
                    hash_text(input.properties().names() +
                              compact_text(input.properties().summary().describe())));
  }
  return choices;
}

}  // namespace

Summary cook_polygons(std::span<const std::string> sources, const std::filesystem::path& output,
                      const PolygonOptions& options, const RunOptions& run) {
  check_polygon_options(sources, output, options);
  const std::shared_ptr<const TileStore> own = ground_in_output(output);
  const std::shared_ptr<const TileStore> terrain =
      options.terrain.empty() ? own : open_store(options.terrain);
  TerrainTable table = polygon_setting(own.get(), terrain.get(), output, options);
  const HeightRanges ground(terrain, options, with_polygon_memory(run));
  const InputLog inputs;
  std::vector<VectorSource> opened =
      open_polygon_sources(sources, options, terrain != nullptr, table, run);
  const bool joins_folder = own && !is_archive_path(output);
  const std::filesystem::path target = joins_folder ? output / polygons_folder : output;
  const JoinedGround joined{joined_ground(target, terrain.get(), run.force), options.shown_levels};
  const std::unique_ptr<PolygonOutput> out =
      PolygonOutput::open(target, table, joined, options.shard, run.force);

  Summary repairs;
  PolygonInput input(table.frame, options, scratch_for(run, out->scratch_folder()));
  input.read(opened, run, repairs);
  input.finish(run);
  if (input.store().size() == 0) fail_for_no_polygons(sources[0], repairs);
  const PolygonGrid grid = PolygonGrid::over(table.frame, input.extent(), options.max_level);
  PolygonTiling tiling =
      make_polygon_tiles(input, {grid, options.layout, ground}, options.shard, *out, run);
  const FeatureFates fates(std::move(tiling.fates), input);

  LayerInfo layer{
      .root = grid.root, .vertical_datum = table.vertical_datum, .extent = input.extent()};
  layer.options = choices_of(options, input, ground, terrain.get()).to_json();
  take_checksums(inputs);
  describe_inputs(sources, inputs, layer);
  const OrderedJson properties = input.properties().summary().describe();
  if (options.shard.count > 1) {
    // What is not drawn here may be in another shard, so `merge` reports it.
    layer.details = polygon_shard_details(fates, properties, grid, options);
  } else {
    fates.report(layer.sources, repairs);
    if (fates.drawn() == 0) fail_for_no_polygons(sources[0], repairs);
    layer.details = polygon_details(fates, properties);
  }
  Summary summary;
  summary.set("output", target.string());
  summary.set("frame", std::string(to_string(table.frame)));
  summary.set("layout", std::string(to_string(options.layout)));
  if (options.shard.count > 1)
    summary.set("shard", fmt::format("{}/{}", options.shard.index, options.shard.count));
  summary.set("features", fates.drawn());
  summary.set("vertices", input.vertices());
  report_polygon_tiles(out->publish(layer), summary);
  summary.count("tiles_kept", tiling.tiles_kept);
  summary.merge(repairs);
  report_ground(terrain.get(), input, options, sources[0], summary);
  if (tiling.tiles_too_coarse > 0) {
    summary.note(fmt::format("--max-level leaves {} tiles coarser than their polygons need.",
                             tiling.tiles_too_coarse));
  }
  if (table.frame == Frame::local && table.crs.empty()) {
    summary.note("There is no CRS, so the polygons' coordinates are taken as local metres.");
  }
  if (joins_folder && std::filesystem::exists(output / "site.json")) {
    summary.note(
        "The site's own page shows the layers that were exported with it. For it to show these, "
        "add them to its archive and export that. `talus serve` shows them as they are.");
  }
  if (options.layout == PolygonLayout::draft && !is_archive_path(output)) {
    summary.note("CesiumJS does not load the draft layout.");
  }
  return summary;
}

}  // namespace talus
