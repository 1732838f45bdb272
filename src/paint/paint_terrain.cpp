#include "paint/paint_terrain.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "archive/archive_file.h"
#include "archive/open_store.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/progress.h"
#include "formats/instance_tile.h"
#include "formats/layer_kinds.h"
#include "formats/splat_tile.h"
#include "inputs/crs/crs.h"
#include "inputs/files/fingerprints.h"
#include "paint/finish_paint.h"
#include "paint/noise.h"
#include "paint/scatter/built_ground.h"
#include "paint/scatter/scatterer.h"
#include "paint/splat_painter.h"
#include "paint/splat_pyramid.h"
#include "schedule/cells.h"
#include "schedule/parallel.h"
#include "talus/runtime/world.h"

namespace talus::painting {
namespace {

/// A cell is up to 4 x 4 of the finest tiles.
constexpr int paint_cell_levels = 2;
constexpr uint64_t paint_cell_memory = uint64_t{64} << 20;

/// Paints the tiles of one cell.
class CellPainter {
 public:
  CellPainter(const PaintData& data, double thinning, CellOutput& output, const RunOptions& run)
      : layout_(data.heights().layout()),
        thinning_(thinning),
        output_(output),
        run_(run),
        evaluator_(data) {}

  void paint(TileKey cell) {
    paint_tree(cell);
    for (size_t i = 0; i < painter_.matched().size(); ++i) {
      if (painter_.matched()[i]) output_.counts[rule_counter(RuleTally::paint_matched, i)] = 1;
    }
    for (size_t i = 0; i < scatterer_.placed().size(); ++i) {
      if (scatterer_.placed()[i] > 0)
        output_.counts[rule_counter(RuleTally::scatter_placed, i)] = 1;
    }
  }

 private:
  SplatTile paint_tree(TileKey key) {
    SplatTile tile =
        key.level == layout_.depth()
            ? paint_finest(key)
            : join_children(layout_, key, [&](TileKey child) { return paint_tree(child); });
    add_splat_tile(layout_, key, tile, output_);
    return tile;
  }

  SplatTile paint_finest(TileKey key) {
    check_cancelled(run_);
    evaluator_.begin(key);
    SplatTile tile = painter_.paint();
    std::vector<Instance> instances = scatterer_.scatter(tile, thinning_);
    if (const World* world = evaluator_.data().world(); world != nullptr && !instances.empty())
      clear_built_ground(*world, tile_box(layout_.root(), key), instances);
    if (instances.empty()) return tile;

    TileEntry entry{key};
    entry.count = static_cast<uint32_t>(instances.size());
    entry.lowest = static_cast<float>(evaluator_.height_range().x);
    entry.highest = static_cast<float>(evaluator_.height_range().y);
    output_.add_tile(Layer::instances, entry, encode_instance_tile(instances));
    std::vector<int64_t> of_kind(evaluator_.data().rules().kinds.size());
    for (const Instance& instance : instances) ++of_kind[instance.kind];
    for (size_t kind = 0; kind < of_kind.size(); ++kind)
      output_.counts[rule_counter(RuleTally::instances_of_kind, kind)] += of_kind[kind];
    return tile;
  }

  const HeightfieldLayout& layout_;
  double thinning_;
  CellOutput& output_;
  const RunOptions& run_;
  ConditionEvaluator evaluator_;
  SplatPainter painter_{evaluator_};
  Scatterer scatterer_{evaluator_};
};

std::vector<TileKey> tiles_of_level(const HeightfieldLayout& layout, int level) {
  std::vector<TileKey> keys;
  const glm::ivec2 count = layout.tile_count(level);
  for (int y = 0; y < count.y; ++y) {
    for (int x = 0; x < count.x; ++x) keys.push_back({level, x, y});
  }
  return keys;
}

/// Estimates how many instances the rules would place, from a thin scatter over a few of the tiles.
double estimate_instances(const PaintData& data, double most, const RunOptions& run) {
  const HeightfieldLayout& layout = data.heights().layout();
  std::vector<TileKey> keys = tiles_of_level(layout, layout.depth());
  const auto tiles = static_cast<double>(keys.size());
  std::ranges::sort(keys, {}, [](TileKey key) { return scramble(0, key.x, key.y); });
  keys.resize(std::min(keys.size(), std::max<size_t>(32, keys.size() / 32)));
  const double thinning = std::min(1.0, 1e4 * tiles / most);
  std::atomic<size_t> placed = 0;
  const auto try_tile = [&](size_t i) {
    ConditionEvaluator evaluator(data);
    evaluator.begin(keys[i]);
    placed += Scatterer(evaluator).scatter(SplatPainter(evaluator).paint(), thinning).size();
  };
  parallel_for(keys.size(), run, try_tile, paint_cell_memory);
  return static_cast<double>(placed) / thinning * tiles / static_cast<double>(keys.size());
}

/// What to multiply every density by to stay near the limit. It is a power of two, so that a small
/// change in the data seldom moves every instance.
double choose_thinning(const PaintData& data, Summary& summary, const RunOptions& run) {
  const Rules& rules = data.rules();
  const glm::dvec2 size = data.heights().layout().extent().size();
  double most = 0;
  for (const ScatterRule& rule : rules.scatter) most += rule.density * size.x * size.y / 1e4;
  if (most <= rules.instance_limit) return 1;
  const double expected = estimate_instances(data, most, run);
  double divisor = 1;
  while (expected / divisor > rules.instance_limit) divisor *= 2;
  if (divisor > 1) {
    summary.warn(fmt::format(
        "The rules would place about {:.1f} million instances, so every density was divided by "
        "{:.0f}. Raise instance_limit in the rules to keep them all.",
        expected / 1e6, divisor));
  }
  return 1 / divisor;
}

std::vector<Cell> plan_cells(const PaintData& data, double thinning, Shard shard,
                             const RunOptions& run) {
  const FinestHeights& heights = data.heights();
  const std::filesystem::path& path = heights.store().path();
  const ArchiveFile ground(path, sql::Database::Mode::read, path.string());
  ground.database().run("BEGIN");
  HeightfieldLayout layout = heights.layout();
  layout.spans.clear();
  const int depth = layout.depth();
  const std::vector<TileKey> finest = tiles_of_level(layout, depth);
  Grid<uint64_t> hashes(layout.tile_count(depth).x, layout.tile_count(depth).y);
  for (const TileKey key : finest) hashes(key.x, key.y) = ground.checksum(Layer::height, key);

  const uint64_t shared =
      hash_text(encode_heightfield_layout(layout), std::bit_cast<uint64_t>(thinning));
  const int level = std::max(depth - paint_cell_levels, 0);
  const int across = layout.stride(level);
  std::vector<Cell> cells;
  for (const TileKey key : tiles_of_level(layout, level)) {
    const glm::dvec2 used = layout.used_samples(key);
    cells.push_back({key, 0, used.x * used.y});
  }
  cells = cells_of_shard(std::move(cells), shard);
  const auto hash_data = [&](size_t i) {
    cells[i].fingerprint = data.fingerprint(tile_box(layout.root(), cells[i].key));
  };
  parallel_for(cells.size(), run, hash_data, paint_cell_memory);
  for (Cell& cell : cells) {
    const TileKey key = cell.key;
    uint64_t hash = hash_number(cell.fingerprint, shared);
    // Slopes at the cell's border depend on the ring of tiles around it.
    for (int y = key.y * across - 1; y <= (key.y + 1) * across; ++y) {
      for (int x = key.x * across - 1; x <= (key.x + 1) * across; ++x) {
        if (layout.has_tile({depth, x, y})) hash = hash_number(hashes(x, y), hash);
      }
    }
    if (const World* world = data.world()) {
      for (const TileKey built : world_tiles_over(*world, tile_box(layout.root(), key)))
        hash = hash_number(ground.checksum(Layer::world, built), hash);
    }
    cell.fingerprint = hash;
  }
  return cells;
}

void describe_layers(const Rules& rules, const HeightfieldLayout& layout, const InputLog& opened,
                     WorkingCopy& working_copy) {
  take_checksums(opened);
  for (const Layer layer : layers_of_job(working_copy.job())) {
    LayerInfo& info = working_copy.layer(layer);
    info.root = layout.root();
    describe_inputs(data_paths(rules), opened, info);
    info.options = fmt::format(R"({{"rules":"{:016x}"}})", rules.fingerprint);
    info.details = layer == Layer::splat ? encode_splat_details(rules.layers)
                                         : encode_instance_details(rules.kinds);
  }
}

/// A bridge that has a mesh is not painted on the ground beneath it.
Rules suited_to_world(Rules rules, const std::filesystem::path& archive) {
  const std::optional<World> world = World::open(archive);
  if (!world || !world->has(WorldPart::roads)) return rules;
  for (PaintRule& rule : rules.paint) {
    for (FeatureChoice& choice : rule.conditions.features) choice.with_bridges = false;
  }
  return rules;
}

void check_shard(const std::filesystem::path& archive, const PaintShard& shard) {
  if (shard.output.empty() && shard.share.count > 1)
    fail("--shard needs -o, the archive that is to hold this share of the paint.");
  if (shard.output.empty()) return;
  if (!is_archive_path(shard.output))
    fail("{}: a shard is an archive. End its name in .talus.", shard.output.string());
  if (std::error_code absent; std::filesystem::equivalent(archive, shard.output, absent))
    fail("{}: is the terrain too. Choose another name with -o.", shard.output.string());
}

}  // namespace

Summary paint_terrain(const std::filesystem::path& archive, const Rules& given,
                      const MeshChoice& meshes, const RunOptions& run, const PaintShard& shard) {
  check_shard(archive, shard);
  // Refuses what is no heightfield before a working copy of it is made.
  (void)FinestHeights(open_store(archive));
  const bool is_shard = !shard.output.empty();
  WorkingCopy working_copy(is_shard ? shard.output : archive,
                           {.job = Layer::splat, .shard = shard.share, .force = run.force});
  if (is_shard && has_ground(working_copy.table()))
    fail("{}: is a finished terrain. Choose another name with -o.", shard.output.string());
  const FinestHeights heights(open_store(archive));
  const HeightfieldLayout& layout = heights.layout();
  const Rules rules = suited_to_world(given, archive);

  Summary summary;
  summary.set("output", working_copy.output().string());
  const InputLog opened;
  const PaintData data(rules, heights, meshes, working_copy.scratch_folder(), summary, run);
  const double thinning = choose_thinning(data, summary, run);
  const auto paint_cell = [&](TileKey key, CellOutput& output) {
    CellPainter(data, thinning, output, run).paint(key);
  };
  run_cells(working_copy, plan_cells(data, thinning, shard.share, run),
            {"painting", paint_cell_memory, paint_cell}, run, summary);

  describe_layers(rules, layout, opened, working_copy);
  if (is_shard) {
    working_copy.set_crs(heights.store().table().crs, same_crs);
    describe_shard(working_copy, rules, heights.store().table());
    summary.note(fmt::format("{} holds paint without ground. `talus merge` adds it to {}.",
                             shard.output.string(), archive.string()));
  } else {
    finish_paint(working_copy, rules, run, summary);
  }
  summary.set("changed", working_copy.publish());
  return summary;
}

}  // namespace talus::painting
