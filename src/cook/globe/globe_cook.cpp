#include "cook/globe/globe_cook.h"

#include <algorithm>

#include "archive/changed_choices.h"
#include "archive/tile_store.h"
#include "cook/globe/parent_cook.h"
#include "cook/globe/plan.h"
#include "cook/tile_report.h"
#include "core/globe.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "formats/json.h"
#include "inputs/crs/crs.h"
#include "inputs/files/fingerprints.h"
#include "inputs/files/recording.h"
#include "sources/globe_sources.h"
#include "sources/requested_area.h"

namespace talus {
namespace {

/// A cell's pixels as read, gathered and sorted, and its largest mesh.
constexpr uint64_t globe_cell_memory = 64 << 20;

/// Identifies a geoid grid by its contents. Its folder is left out, since the terrain may be
/// published.
std::string geoid_choice(const std::string& geoid) {
  if (std::error_code a_name; !std::filesystem::is_regular_file(geoid, a_name)) return geoid;
  return fingerprint_of_opening([&geoid] { record_file(geoid); });
}

/// What every cell depends on: the options, and what was settled from them.
nlohmann::json globe_choices(const CookOptions& options, const GlobeSources& ground,
                             const globe::Water& water) {
  const SourceOptions& source = options.source;
  nlohmann::json choices = tile_choices(options);
  choices["max_error"] = ground.max_error;
  if (!source.geoid.empty()) choices["geoid"] = geoid_choice(source.geoid);
  if (const std::optional<Box2> area = requested_area(source, wgs84_crs)) {
    choices["bounds"] = {area->low.x, area->low.y, area->high.x, area->high.y};
  }
  if (ground.mesh_step > 0) choices["mesh_step"] = ground.mesh_step;
  if (water.wanted()) choices["water"] = fmt::format("{:016x}", hash_text(water.fingerprint()));
  return choices;
}

void describe_mesh_layer(LayerInfo& info, const RasterStack& stack, const nlohmann::json& choices) {
  info.extent = stack.extent();
  info.vertical_datum = stack.vertical_datum();
  info.root = globe::root();
  info.options = json_text(choices);
  info.details = choices.contains("water") ? R"({"extensions":["octvertexnormals","watermask"]})"
                                           : R"({"extensions":["octvertexnormals"]})";
}

void report_counts(const Counts& counts, Summary& summary) {
  for (const Counter& counter : {globe::void_pixels_filled, globe::tiles_beyond_level_error})
    summary.count(counter.name(), counter.in(counts));
  if (globe::tiles_beyond_level_error.in(counts) > 0) {
    summary.note(
        "At sheer steps, some coarse tiles are farther from the ground than clients assume for "
        "their level. Their true error is recorded, and the finest tiles hold the bound.");
  }
}

}  // namespace

void cook_globe(std::span<const SourceFile> files, const std::filesystem::path& output,
                const CookOptions& options, const RunOptions& run, Summary& summary) {
  const InputLog opened;
  std::optional<WorkingCopy> working_copy;
  if (!options.dry_run)
    working_copy.emplace(output, WorkingCopyOptions{Layer::mesh, Frame::globe, options.shard,
                                                    options.gzip, run.force});
  const GlobeSources ground = open_globe_sources(
      files, options.source, options.max_error,
      working_copy ? working_copy->scratch_folder() : std::filesystem::path(), summary);
  summary.set("max_error_m", ground.max_error);
  const globe::Water water(options, run, summary);
  const std::string name =
      files.front().path + (files.size() > 1 ? fmt::format(" and {} more", files.size() - 1) : "");
  const globe::CellInputs inputs{ground.stack, water, ground.max_error, name, run};
  const nlohmann::json choices = globe_choices(options, ground, water);
  std::vector<Cell> cells = cells_of_shard(globe::plan_cells(inputs), options.shard);
  if (!working_copy) {
    globe::estimate_cook(inputs, cells, options.gzip || is_archive_path(output), summary);
    return;
  }

  const std::string changed =
      changed_choices(working_copy->table(), Layer::mesh, json_text(choices));
  if (!changed.empty())
    summary.note("Everything was redone, because this has changed: " + changed + ".");
  describe_mesh_layer(working_copy->layer(Layer::mesh), ground.stack, choices);
  fingerprint_cells(cells, run, [&, seed = hash_text(json_text(choices))](Cell& cell) {
    cell.fingerprint = hash_text(globe::cell_sources(inputs, cell.key, Fill::some), seed);
    cell.fingerprint_without_fill =
        hash_text(globe::cell_sources(inputs, cell.key, Fill::none), seed);
  });
  describe_inputs(paths_of(files), opened, working_copy->layer(Layer::mesh));
  const uint64_t filled_side = 1024 + 2 * options.source.fill_distance;
  const auto make = [&inputs](TileKey cell, CellOutput& out) {
    const auto store = [&out](const globe::CookedTile& tile) {
      out.add_tile(Layer::mesh, tile.entry, tile.bytes);
    };
    const globe::CookedCell cooked = globe::cook_cell(inputs, cell, store, out.counts);
    out.summary = globe::encode_summary(cooked.summary);
    out.filled = cooked.filled;
  };
  run_cells(*working_copy, cells,
            {"meshing", globe_cell_memory + 8 * filled_side * filled_side, make}, run, summary);
  ground.stack.report(summary);
  if (options.shard.count == 1) finish_globe(*working_copy, run, summary);
  if (!working_copy->publish())
    summary.note("Nothing has changed, so the output was left as it is.");
}

void finish_globe(WorkingCopy& working_copy, const RunOptions& run, Summary& summary) {
  const LayerInfo& info = working_copy.layer(Layer::mesh);
  const double max_error = read_json(
      info.options, "the cook's options",
      [](const nlohmann::json& choices) { return choices.at("max_error").get<double>(); });
  const auto make = [&](TileKey key, const ChildSummaries& children, CellOutput& output) {
    globe::cook_parent(working_copy, max_error, key, children, output);
  };
  run_parents(working_copy, make, run, globe_cell_memory);

  report_mesh_tiles(working_copy.index(Layer::mesh), summary);
  const Counts counts = total_counts(working_copy);
  report_counts(counts, summary);
  if (globe::cells_with_data.in(counts) == 0) {
    working_copy.abandon();
    fail(
        "{}: has no valid height: every pixel is nodata or outside the area asked for. Check "
        "--nodata and --bounds.",
        info.sources.empty() ? working_copy.output().string() : info.sources.front().path);
  }
}

}  // namespace talus
