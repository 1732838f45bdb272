#include "cook/local/local_cook.h"

#include <algorithm>
#include <cmath>

#include "archive/changed_choices.h"
#include "cook/local/local_pyramid.h"
#include "cook/local/local_sources.h"
#include "cook/tile_report.h"
#include "core/fail.h"
#include "core/hash.h"
#include "sources/stack/overlaps.h"

namespace talus {
namespace {

/// The memory for each source triangle while a cell is made, and the total for a parent tile.
constexpr uint64_t cell_bytes_per_triangle = FaceCells::bytes_per_triangle + 100;
constexpr uint64_t parent_bytes = uint64_t{48} << 20;

/// The nodes of the shard level under `key` that `has_ground` accepts.
template <class HasGround>
void list_shard_keys(TileKey key, int level, const HasGround& has_ground,
                     std::vector<TileKey>& keys) {
  if (!has_ground(key)) return;
  if (key.level == level) return keys.push_back(key);
  for (int quadrant = 0; quadrant < 4; ++quadrant)
    list_shard_keys(key.child(quadrant), level, has_ground, keys);
}

std::vector<Cell> list_local_cells(const LocalSources& ground, bool may_read) {
  const LocalPlan& plan = ground.plan();
  // The bounds of a long, winding strip are mostly empty, and only its triangles can tell where.
  const glm::dvec2 across =
      ground.stack().extent().size() / plan.box({plan.shard_level, 0, 0}).size();
  const bool look = may_read && across.x * across.y > 256 + ground.triangles_in({}) / 2000;
  std::vector<TileKey> keys;
  list_shard_keys(
      {}, plan.shard_level,
      [&](TileKey key) {
        return look ? ground.may_have_ground(key) : ground.triangles_in(key) > 0;
      },
      keys);

  std::vector<Cell> cells;
  cells.reserve(keys.size());
  for (const TileKey key : keys) cells.push_back({.key = key, .cost = ground.triangles_in(key)});
  return cells;
}

void fingerprint_local_cells(const LocalSources& ground, std::vector<Cell>& cells,
                             const RunOptions& run) {
  uint64_t choices = hash_text(ground.stack().crs(), hash_text(ground.plan().to_json()));
  for (const Material& material : ground.materials()) choices = hash_text(material.name, choices);
  fingerprint_cells(cells, run, [&](Cell& cell) {
    cell.wider_fingerprint = [&ground, choices, key = cell.key](Reach reach) {
      return hash_text(ground.fingerprint(key, reach), choices);
    };
    cell.fingerprint = cell.wider_fingerprint(Reach::own);
  });
}

void describe_local_plan(const LocalSources& ground, Summary& summary) {
  const LocalPlan& plan = ground.plan();
  if (!ground.stack().crs().empty()) summary.set("crs", describe_crs(ground.stack().crs()).name);
  ground.stack().report_bounds(summary);
  summary.set("step_m", 1 / plan.steps_per_metre);
  summary.set("root_m", plan.box({}).size().x);
  summary.set("finest_cell_m", plan.cell / plan.steps_per_metre);
}

/// Simplifying can only make the terrain smaller than this.
void estimate_local(const LocalSources& ground, Summary& summary) {
  constexpr double bytes_per_triangle = 10;
  const LocalPlan& plan = ground.plan();
  const auto cells = static_cast<int64_t>(list_local_cells(ground, false).size());
  const int64_t finest = cells << (2 * (plan.depth - plan.shard_level));
  summary.set("cells", cells);
  summary.set("estimated_deepest_level", plan.depth);
  summary.set("estimated_tiles", finest + finest / 3 + plan.shard_level);
  summary.set("estimated_size_bytes",
              std::llround(ground.triangles_in({}) * bytes_per_triangle * 4 / 3));
}

void describe_local_layer(WorkingCopy& working_copy, const LocalSources& ground, Summary& summary) {
  const SourceStack& stack = ground.stack();
  working_copy.set_crs(stack.crs(), same_crs);
  LayerInfo& layer = working_copy.layer(Layer::mesh);
  const bool same_materials =
      std::ranges::equal(layer.materials, ground.materials(), {}, &Material::name, &Material::name);
  const std::string options = ground.plan().to_json();
  if (!layer.levels.empty() &&
      (!same_materials || !changed_choices(working_copy.table(), Layer::mesh, options).empty())) {
    summary.note(fmt::format("Every tile is made again, because {} changed.",
                             same_materials
                                 ? "how the sources are read, the weld, or the bound, "
                                   "root square or cell size (--max-error and --bounds pin these)"
                                 : "the list of materials"));
  }
  layer.root = ground.plan().box({});
  layer.options = options;
  layer.vertical_datum = stack.vertical_datum();
  layer.extent = stack.extent();
  layer.materials = ground.materials();
}

}  // namespace

void cook_local(std::span<const SourceFile> files, const std::filesystem::path& archive,
                const CookOptions& options, const RunOptions& run, Summary& summary,
                const LocalSizes& sizes, const std::filesystem::path& painted) {
  if (options.dry_run) {
    const LocalSources ground(files, options, sizes, {}, run, summary);
    describe_local_plan(ground, summary);
    warn_of_overlaps(ground.stack(), summary);
    return estimate_local(ground, summary);
  }
  WorkingCopy working_copy(archive,
                           {.job = Layer::mesh, .shard = options.shard, .force = run.force});
  {
    const InputLog opened;
    LocalSources ground(files, options, sizes, working_copy.scratch_folder(), run, summary);
    if (!painted.empty()) ground.take_materials_from(painted, run);
    describe_local_plan(ground, summary);
    if (options.shard.index == 1) warn_of_overlaps(ground.stack(), summary);
    describe_local_layer(working_copy, ground, summary);
    std::vector<Cell> cells = cells_of_shard(list_local_cells(ground, true), options.shard);
    fingerprint_local_cells(ground, cells, run);
    ground.stack().record(opened, true, working_copy.layer(Layer::mesh));
    CellWork work{"meshing"};
    for (const Cell& cell : cells) {
      work.cell_memory =
          std::max(work.cell_memory, static_cast<uint64_t>(cell.cost) * cell_bytes_per_triangle);
    }
    work.make = [&](TileKey key, CellOutput& output) {
      RepairedMesh loaded = ground.load(key, output.reach);
      output.counts = std::move(loaded.counts);
      make_local_cell(key, loaded.mesh, ground.stack(), ground.plan(), output);
    };
    run_cells(working_copy, cells, work, run, summary);
    ground.stack().report_reading(summary);
  }
  if (options.shard.count == 1) {
    finish_local(working_copy, run, summary);
    if (working_copy.index(Layer::mesh).empty()) {
      fail(
          "{}: there is no ground: no face has any area, or none lies in the area that was asked "
          "for.",
          files.front().path);
    }
  } else {
    add_cell_counts(working_copy, summary);
    report_mesh_tiles(working_copy.index(Layer::mesh), summary);
  }
  summary.set("changed", working_copy.publish());
}

void finish_local(WorkingCopy& working_copy, const RunOptions& run, Summary& summary) {
  LocalPlan plan;
  try {
    plan = LocalPlan::from_json(working_copy.layer(Layer::mesh).options);
  } catch (const Error& error) {
    fail("{}: {}. Cook it again from its sources.", working_copy.output().string(), error.what());
  }
  const MakeParent make = [&](TileKey key, const ChildSummaries& children, CellOutput& output) {
    make_local_parent(key, children, plan, output);
  };
  run_parents(working_copy, make, run, parent_bytes);
  add_cell_counts(working_copy, summary);
  report_mesh_tiles(working_copy.index(Layer::mesh), summary);
}

}  // namespace talus
