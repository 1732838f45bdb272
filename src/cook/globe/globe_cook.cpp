#include "cook/globe/globe_cook.h"

#include <algorithm>

#include "archive/changed_choices.h"
#include "archive/open_store.h"
#include "cook/globe/least_bound.h"
#include "cook/globe/parent_cook.h"
#include "cook/globe/plan.h"
#include "cook/tile_report.h"
#include "core/fail.h"
#include "core/globe.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "formats/json.h"
#include "formats/layer_json.h"
#include "schedule/parallel.h"
#include "sources/stack/overlaps.h"

namespace talus {
namespace {

/// A cell's pixels as read, gathered and sorted, and its largest mesh.
constexpr uint64_t globe_cell_memory = 64 << 20;

uint64_t filling_memory(const SourceStack& stack) {
  uint64_t side = 0;
  for (const StackedSource& source : stack.sources()) {
    const int distance = source.settings.options.fill_distance.value_or(default_fill_distance);
    side = std::max<uint64_t>(side, 1024 + 2 * distance);
  }
  return 8 * side * side;
}

/// What every cell depends on: the options, and what was settled from them.
nlohmann::json globe_choices(const CookOptions& options, const SourceStack& stack,
                             const globe::Water& water) {
  nlohmann::json choices = tile_choices(options);
  choices["max_error"] = stack.loosest_bound();
  choices["geoid"] = stack.sea() ? stack.sea()->name() : "none";
  if (const std::optional<Box2>& area = stack.area())
    choices["bounds"] = {area->low.x, area->low.y, area->high.x, area->high.y};
  if (water.wanted()) choices["water"] = fmt::format("{:016x}", hash_text(water.fingerprint()));
  return choices;
}

void report_mesh_step(const SourceStack& stack, Summary& summary) {
  const double step = widest_mesh_step(stack);
  if (step == 0) return;
  summary.set("mesh_step_m", step);
  if (std::ranges::none_of(stack.sources(),
                           [](const auto& source) { return source.meshes.has_value(); }))
    return;
  summary.note(fmt::format(
      "On the globe a mesh's top surface is kept, and walls become slopes {} m wide.", step));
}

void describe_mesh_layer(LayerInfo& info, const SourceStack& stack, const nlohmann::json& choices) {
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
    summary.warn(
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
  SourceStack stack(files, {options.source, options.max_error},
                    {.frame = Frame::globe, .for_each = in_parallel(run)}, summary);
  globe::require_reachable_bounds(stack, summary);
  stack.report_bounds(summary);
  report_mesh_step(stack, summary);
  if (options.shard.index == 1) warn_of_overlaps(stack, summary);
  const GroundSamples ground(
      stack,
      repair_meshes(stack, working_copy ? working_copy->scratch_folder() : std::filesystem::path()),
      {.run = run});
  const globe::Water water(options, run, summary);
  const globe::CellInputs inputs{stack, ground, water, run};
  const nlohmann::json choices = globe_choices(options, stack, water);
  std::vector<Cell> cells = cells_of_shard(globe::plan_cells(inputs), options.shard);
  if (!working_copy) {
    globe::estimate_cook(inputs, cells, options.gzip || is_archive_path(output), summary);
    return;
  }

  const std::string changed =
      changed_choices(working_copy->table(), Layer::mesh, json_text(choices));
  if (!changed.empty())
    summary.note("Everything was redone, because this has changed: " + changed + ".");
  describe_mesh_layer(working_copy->layer(Layer::mesh), stack, choices);
  fingerprint_cells(cells, run, [&, seed = hash_text(json_text(choices))](Cell& cell) {
    cell.wider_fingerprint = [&inputs, seed, key = cell.key](Reach reach) {
      return hash_text(globe::cell_sources(inputs, key, reach), seed);
    };
    cell.fingerprint = cell.wider_fingerprint(Reach::own);
  });
  stack.record(opened, true, working_copy->layer(Layer::mesh));
  const auto make = [&inputs](TileKey cell, CellOutput& out) {
    const auto store = [&out](const globe::CookedTile& tile) {
      out.add_tile(Layer::mesh, tile.entry, tile.bytes);
    };
    const globe::CookedCell cooked = globe::cook_cell(inputs, cell, store, out.counts);
    out.summary = globe::encode_summary(cooked.summary);
    out.reach = cooked.reach;
  };
  run_cells(*working_copy, cells, {"meshing", globe_cell_memory + filling_memory(stack), make}, run,
            summary);
  stack.report_reading(summary);
  if (options.shard.count == 1) finish_globe(*working_copy, run, summary);
  if (!working_copy->publish())
    summary.note("Nothing has changed, so the output was left as it is.");
}

void finish_globe(WorkingCopy& working_copy, const RunOptions& run, Summary& summary) {
  LayerInfo& info = working_copy.layer(Layer::mesh);
  const auto make = [&](TileKey key, const ChildSummaries& children, CellOutput& output) {
    globe::cook_parent(working_copy, key, children, output);
  };
  run_parents(working_copy, make, run, globe_cell_memory);

  info.details = with_outline(info.details, globe::data_outline(working_copy, info.extent));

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
