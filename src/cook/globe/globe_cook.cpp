#include "cook/globe/globe_cook.h"

#include <algorithm>

#include "archive/changed_choices.h"
#include "archive/hash.h"
#include "archive/tile_store.h"
#include "cook/globe/parent_cook.h"
#include "cook/globe/plan.h"
#include "cook/tile_report.h"
#include "core/globe.h"
#include "formats/json.h"
#include "sources/crs.h"
#include "sources/globe_ground.h"
#include "sources/option_text.h"

namespace talus {
namespace {

/// A cell's pixels as read, gathered and sorted, and its largest mesh.
constexpr uint64_t globe_cell_memory = 64 << 20;

/// Everything that every cell depends on.
nlohmann::json globe_choices(const CookOptions& options, const GlobeGround& ground,
                             const globe::Water& water) {
  const SourceOptions& source = options.source;
  nlohmann::json choices = {{"max_error", ground.max_error},
                            {"z_scale", source.z_scale},
                            {"z_offset", source.z_offset},
                            {"fill_distance", source.fill_distance},
                            {"outside_height", source.outside_height.value_or(0)},
                            {"heightmap_options", option_text(source.heightmap)},
                            {"mesh_options", option_text(source.mesh)}};
  if (source.nodata) choices["nodata"] = fmt::format("{}", *source.nodata);
  if (!source.crs.empty()) choices["source_crs"] = source.crs;
  if (source.priority == Priority::order) choices["priority"] = "order";
  if (source.blend > 0) choices["blend"] = source.blend;
  if (!source.geoid.empty()) choices["geoid"] = source.geoid + file_fingerprint(source.geoid);
  if (const std::optional<Box2> area = requested_area(source, wgs84_crs)) {
    choices["bounds"] = {area->low.x, area->low.y, area->high.x, area->high.y};
  }
  if (ground.mesh_step > 0) choices["mesh_step"] = ground.mesh_step;
  if (water.wanted()) choices["water"] = fmt::format("{:016x}", hash_text(water.fingerprint()));
  return choices;
}

void describe_terrain(TerrainTable& table, std::span<const SourceFile> files,
                      const CookOptions& options, const RasterStack& stack,
                      const nlohmann::json& choices) {
  table.extent = stack.extent();
  table.vertical_datum = stack.vertical_datum();
  LayerInfo& info = table.layers[Layer::mesh];
  info.root = globe::root();
  info.shard = options.shard;
  info.options = json_text(choices);
  info.details = choices.contains("water") ? R"({"extensions":["octvertexnormals","watermask"]})"
                                           : R"({"extensions":["octvertexnormals"]})";
  info.sources = source_records(files);
}

/// Reports what the cells counted, and returns whether any of them had a valid pixel.
bool report_counts(const TerrainWriter& writer, Summary& summary) {
  Summary counts;
  add_cell_counts(writer, counts);
  summary.count("void_pixels_filled", static_cast<int64_t>(counts.number("void_pixels_filled")));
  if (const double beyond = counts.number("tiles_beyond_level_error"); beyond > 0) {
    summary.set("tiles_beyond_level_error", static_cast<int64_t>(beyond));
    summary.note(
        "At sheer steps, some coarse tiles are farther from the ground than clients assume for "
        "their level. Their true error is recorded, and the finest tiles hold the bound.");
  }
  return counts.number("cells_with_data") > 0;
}

}  // namespace

void cook_globe(std::span<const SourceFile> files, const std::filesystem::path& output,
                const CookOptions& options, const RunOptions& run, Summary& summary) {
  std::optional<TerrainWriter> writer;
  if (!options.dry_run)
    writer.emplace(output, WriterOptions{{Layer::mesh}, Frame::globe, options.gzip, run.force});
  const GlobeGround ground =
      open_globe_ground(files, options.source, options.max_error,
                        writer ? writer->scratch_folder() : std::filesystem::path(), summary);
  summary.set("max_error_m", ground.max_error);
  const globe::Water water(options, run, summary);
  const std::string name =
      files.front().path + (files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "");
  const globe::CellInputs inputs{ground.stack, water, ground.max_error, name, run};
  const nlohmann::json choices = globe_choices(options, ground, water);
  const std::vector<Cell> cells =
      cells_of_shard(globe::plan_cells(inputs, hash_text(json_text(choices))), options.shard);
  if (!writer) {
    globe::estimate_cook(inputs, cells, options.gzip || is_archive_path(output), summary);
    return;
  }

  const std::string changed = changed_choices(writer->table(), Layer::mesh, json_text(choices));
  if (!changed.empty())
    summary.note("Everything was redone, because this has changed: " + changed + ".");
  describe_terrain(writer->table(), files, options, ground.stack, choices);
  const uint64_t filled_side = 1024 + 2 * options.source.fill_distance;
  const auto make = [&inputs](TileKey cell, CellOutput& out) {
    const auto store = [&out](const globe::CookedTile& tile) {
      out.add_tile(Layer::mesh, tile.entry, tile.bytes);
    };
    const globe::CookedCell cooked = globe::cook_cell(inputs, cell, store, out.counts);
    out.summary = globe::encode_summary(cooked.summary);
    out.filled = cooked.filled;
  };
  run_cells(*writer, cells, {"meshing", globe_cell_memory + 8 * filled_side * filled_side, make},
            run, summary);
  ground.stack.report(summary);
  if (options.shard.count == 1) finish_globe(*writer, run, summary);
  if (!writer->publish()) summary.note("Nothing has changed, so the output was left as it is.");
}

void finish_globe(TerrainWriter& writer, const RunOptions& run, Summary& summary) {
  TerrainTable& table = writer.table();
  const LayerInfo& info = table.layers.at(Layer::mesh);
  const double max_error = read_json(
      info.options, "the cook's options",
      [](const nlohmann::json& choices) { return choices.at("max_error").get<double>(); });
  const auto make = [&](TileKey key, const ChildSummaries& children, CellOutput& output) {
    globe::cook_parent(writer, max_error, key, children, output);
  };
  run_parents(writer, make, run, globe_cell_memory);

  const std::vector<TileEntry> index = writer.index(Layer::mesh);
  report_mesh_tiles(index, summary);
  if (!report_counts(writer, summary)) {
    writer.abandon();
    fail(
        "{}: has no valid height: every pixel is nodata or outside the area asked for. Check "
        "--nodata and --bounds.",
        info.sources.empty() ? writer.output().string() : info.sources.front().path);
  }
  table.lowest = std::ranges::min(index, {}, &TileEntry::lowest).lowest;
  table.highest = std::ranges::max(index, {}, &TileEntry::highest).highest;
}

}  // namespace talus
