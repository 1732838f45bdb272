#include "bake/bake_heightfield.h"

#include "archive/changed_choices.h"
#include "archive/open_store.h"
#include "bake/cell_tiles.h"
#include "bake/source_samples.h"
#include "core/fail.h"
#include "core/hash.h"
#include "formats/json.h"
#include "inputs/crs/crs.h"
#include "inputs/crs/crs_options.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap_file.h"
#include "sources/stack/overlaps.h"
#include "sources/stack/source_list.h"

namespace talus {
namespace {

/// What every tile depends on: the options, and the grid that was settled from them.
nlohmann::json bake_choices(const BakePlan& plan, const BakeOptions& options) {
  const HeightfieldLayout& layout = plan.layout;
  nlohmann::json choices = tile_choices(options);
  choices["crs"] = plan.stack.crs();
  choices["south_west"] = {layout.south_west.x, layout.south_west.y};
  choices["spacing"] = {layout.spacing.x, layout.spacing.y};
  choices["size"] = {layout.size.x, layout.size.y};
  choices["height_step"] = layout.step;
  choices["steps_per_metre"] = plan.mesh_steps_per_metre;
  choices["sampling"] = {plan.first_pixel.has_value(), plan.stack.sources().size() > 1};
  if (const std::optional<Box2>& area = plan.stack.area())
    choices["bounds"] = {area->low.x, area->low.y, area->high.x, area->high.y};
  return choices;
}

/// Describes the layers, for the whole heightfield or for a shard of it.
void record_plan(WorkingCopy& working_copy, const BakePlan& plan, const std::string& choices) {
  working_copy.set_crs(plan.stack.crs(), same_crs);
  LayerInfo& heights = working_copy.layer(Layer::height);
  LayerInfo& normals = working_copy.layer(Layer::normal);
  describe_heightfield(plan.layout, nullptr, heights, normals);
  heights.vertical_datum = plan.stack.vertical_datum();
  heights.options = normals.options = choices;
}

/// Makes the cells of one bake.
class HeightCells {
 public:
  HeightCells(const HeightfieldLayout& layout, const CellSampler& sampler, HeightEdit edit,
              bool keep_holes, std::string source)
      : layout_(layout),
        sampler_(sampler),
        edit_(std::move(edit)),
        keep_holes_(keep_holes),
        source_(std::move(source)),
        level_(std::max(0, layout.depth() - std::countr_zero(tiles_per_side))),
        margin_(border_margin + static_cast<int>(std::ceil(
                                    edit_.margin / std::min(layout.spacing.x, layout.spacing.y)))) {
  }

  [[nodiscard]] std::vector<Cell> list(uint64_t choices, Shard shard, const RunOptions& run) const {
    std::vector<Cell> cells;
    const glm::ivec2 count = layout_.tile_count(level_);
    for (int y = 0; y < count.y; ++y) {
      for (int x = 0; x < count.x; ++x) {
        cells.push_back(
            {.key = {level_, x, y}, .cost = sampler_.cost(own_samples({level_, x, y}))});
      }
    }
    cells = cells_of_shard(std::move(cells), shard);
    fingerprint_cells(cells, run, [&](Cell& cell) {
      const Window own = own_samples(cell.key);
      const uint64_t edited =
          edit_.fingerprint
              ? hash_number(edit_.fingerprint(ground_under(layout_, own.grown(margin_))), choices)
              : choices;
      cell.wider_fingerprint = [this, own](Reach reach) {
        return sampler_.fingerprint(own, margin_, reach);
      };
      cell.fingerprint = hash_number(cell.wider_fingerprint(Reach::own), edited);
    });
    return cells;
  }

  [[nodiscard]] uint64_t memory() const { return sampler_.memory(margin_); }

  void make(TileKey key, CellOutput& output) const {
    CellHeights ground = sampler_.sample(own_samples(key), margin_);
    const glm::ivec2 first(ground.sampled.window.x, ground.sampled.window.y);
    GroundMoves moves;
    const Grid<uint8_t> opened = reshape(ground.sampled, own_samples(key), moves);
    HeightWindow window{first, to_codes(ground.sampled.heights)};
    if (keep_holes_) {
      window.holes = ground.mask_from(SampleKind::in_small_void);
    } else {
      window.invented = ground.mask_from(SampleKind::filled);
    }
    add_holes(opened, window);
    const HeightNode top = add_height_tiles(layout_, key, window, output);

    output.summary = HeightCellSummary{top.entry, top.spans, ground.error, moves}.encode();
    output.counts = std::move(ground.counts);
    output.reach = ground.reach;
  }

 private:
  static constexpr unsigned tiles_per_side = bake_cell_quads / height_tile_quads;
  /// The shared border, and the sample beyond it that its normals need.
  static constexpr int border_margin = 2;

  /// A shared border belongs to the cell east or north of it.
  [[nodiscard]] Window own_samples(TileKey key) const {
    const glm::ivec2 first = layout_.finest_sample(key, {0, 0});
    const glm::ivec2 last = layout_.finest_sample(key, glm::ivec2(height_tile_quads));
    const glm::ivec2 size = last - first + glm::ivec2(glm::equal(last, layout_.size - 1));
    return {first.x, first.y, size.x, size.y};
  }

  /// Returns the holes that the edit opens.
  Grid<uint8_t> reshape(SampledHeights& sampled, const Window& own, GroundMoves& moves) const {
    if (!edit_.apply) return {};
    const SampledHeights before = sampled;
    const Window& all = sampled.window;
    Grid<uint8_t> holes =
        edit_.apply({layout_.south_west, layout_.spacing, {all.x, all.y}, {all.width, all.height}},
                    sampled.heights);
    for (int y = own.y; y < own.y + own.height; ++y) {
      for (int x = own.x; x < own.x + own.width; ++x) {
        const double rise = sampled.at(x, y) - before.at(x, y);
        if (rise > moves.fill.z) moves.fill = {layout_.position({x, y}), rise};
        if (-rise > moves.cut.z) moves.cut = {layout_.position({x, y}), -rise};
      }
    }
    return holes;
  }

  void add_holes(const Grid<uint8_t>& opened, HeightWindow& window) const {
    const bool drops_invented = edit_.invents_only_in && !window.invented.empty();
    if (opened.empty() && !drops_invented) return;
    if (window.holes.empty()) window.holes = {window.codes.width(), window.codes.height()};
    for (int y = 0; y < window.holes.height(); ++y) {
      for (int x = 0; x < window.holes.width(); ++x) {
        const bool is_dropped =
            drops_invented && window.invented(x, y) != 0 &&
            !edit_.invents_only_in->contains(layout_.position(window.first + glm::ivec2(x, y)));
        if (is_dropped || (!opened.empty() && opened(x, y) != 0)) window.holes(x, y) = 1;
      }
    }
  }

  [[nodiscard]] Grid<int32_t> to_codes(const Grid<float>& heights) const {
    const auto limit = static_cast<float>(0.999 * max_height_code * layout_.step);
    const auto is_too_far = [limit](float height) { return !(std::abs(height) <= limit); };
    if (std::ranges::count_if(heights.values(), is_too_far) > 0) {
      fail(
          "{}: a height of {} m does not fit steps of {} m. If it marks a void, give --nodata; "
          "else a larger --height-step.",
          source_, *std::ranges::find_if(heights.values(), is_too_far), layout_.step);
    }
    Grid<int32_t> codes(heights.width(), heights.height());
    std::ranges::transform(heights.values(), codes.values().begin(),
                           [per_metre = 1 / layout_.step](float height) {
                             return static_cast<int32_t>(nearest_whole(height * per_metre));
                           });
    return codes;
  }

  const HeightfieldLayout& layout_;
  const CellSampler& sampler_;
  HeightEdit edit_;
  bool keep_holes_;
  std::string source_;
  int level_;
  int margin_;
};

uint64_t bytes_of_source(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(path, ignored)) {
    return SourceBytes::exists(path) ? SourceBytes(path).size() : 0;
  }
  uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(path, ignored)) {
    if (entry.is_regular_file()) bytes += entry.file_size();
  }
  return bytes;
}

void report_grid(const TerrainTable& table, const HeightfieldLayout& layout, Summary& summary) {
  summary.set("crs", table.crs.empty() ? std::string("none") : describe_crs(table.crs).name);
  summary.set("columns", layout.size.x);
  summary.set("rows", layout.size.y);
  summary.set("south_west_m", std::vector{layout.south_west.x, layout.south_west.y});
  summary.set("spacing_m", std::vector{layout.spacing.x, layout.spacing.y});
  summary.set("height_step_m", layout.step);
  summary.set("levels", layout.depth() + 1);
}

void report_fills(const WorkingCopy& working_copy, bool keep_holes, Summary& summary) {
  add_cell_counts(working_copy, summary);
  const Counts counts = total_counts(working_copy);
  const int64_t far = samples_far_from_data.in(counts);
  if (keep_holes) {
    summary.set("holes", samples_filled.in(counts) + far);
  } else if (far > 0) {
    summary.note(
        "Gaps that are too wide for --fill-distance ease to the lowest ground (--outside-height). "
        "--keep-holes marks them as holes.");
  }
}

}  // namespace

void finish_heightfield(WorkingCopy& working_copy, const RunOptions& run, Summary& summary) {
  const TerrainTable& table = working_copy.table();
  const HeightfieldLayout layout = heightfield_layout(table, working_copy.output().string());
  run_parents(
      working_copy,
      [&](TileKey key, const ChildSummaries& children, CellOutput& output) {
        add_parent_height_tile(working_copy, layout, key, children, output);
      },
      run);
  const HeightCellSummary top = HeightCellSummary::decode(working_copy.summary({}));
  const HeightNode root = read_height_node(working_copy, layout, top);
  LayerInfo& heights = working_copy.layer(Layer::height);
  describe_heightfield(layout, &root, heights, working_copy.layer(Layer::normal));

  report_grid(table, layout, summary);
  summary.set("lowest_m", heights.lowest);
  summary.set("highest_m", heights.highest);
  summary.set("max_error_m", top.error.largest);
  summary.set("rms_error_m", std::sqrt(top.error.squares / std::max(top.error.points, 1.0)));
  for (const auto& [name, move] : {std::pair("cut", top.moves.cut), {"fill", top.moves.fill}}) {
    if (move.z <= 0) continue;
    summary.set(fmt::format("largest_{}_m", name), move.z);
    summary.set(fmt::format("largest_{}_at", name), std::vector{move.x, move.y});
  }
  uint64_t bytes = 0;
  const std::vector<TileEntry> tiles = working_copy.index(Layer::height);
  for (const TileEntry& tile : tiles) bytes += tile.stored_size;
  summary.set("tiles", tiles.size());
  summary.set("bytes_per_height", static_cast<double>(bytes) / layout.size.x / layout.size.y);
}

Summary bake_heightfield(const std::vector<std::string>& sources,
                         const std::filesystem::path& output, const BakeOptions& given,
                         const RunOptions& run, const HeightEdit& edit) {
  if (!is_archive_path(output)) {
    fail(
        "{}: a heightfield is baked into an archive, whose name ends in .talus. `talus export` "
        "makes other files from it.",
        output.string());
  }
  Summary summary;
  fit_gdal_cache(run.memory);
  const InputLog opened;
  const BakeOptions options = settled(given);
  std::vector<SourceFile> files = list_sources(sources, summary);
  give_settings(files, options.source, summary);
  const BakePlan plan = plan_bake(files, options, run, summary);
  if (options.shard.index == 1) warn_of_overlaps(plan.stack, summary);

  WorkingCopy working_copy(output,
                           {.job = Layer::height, .shard = options.shard, .force = run.force});
  const TerrainTable& table = working_copy.table();
  const std::string choices = json_text(bake_choices(plan, options));
  if (const std::string changed = changed_choices(table, Layer::height, choices);
      !changed.empty()) {
    summary.note("Everything is baked again, because these changed: " + changed +
                 ". --bounds and --spacing pin the grid.");
  }
  record_plan(working_copy, plan, choices);
  report_grid(table, plan.layout, summary);

  const CellSampler sampler(plan, working_copy.scratch_folder(), run);
  const HeightCells cells(plan.layout, sampler, edit, options.keep_holes, files[0].path);
  run_cells(working_copy, cells.list(hash_text(choices), options.shard, run),
            {"baking", cells.memory(), [&](TileKey key, CellOutput& out) { cells.make(key, out); }},
            run, summary);
  if (options.shard.count == 1) finish_heightfield(working_copy, run, summary);
  report_fills(working_copy, options.keep_holes, summary);
  plan.stack.report_reading(summary);
  plan.stack.record(opened, false, working_copy.layer(Layer::height));
  working_copy.publish();

  uint64_t source_bytes = 0;
  for (const SourceFile& file : files) source_bytes += bytes_of_source(file.path);
  summary.set("source_bytes", source_bytes);
  summary.set("archive_bytes", std::filesystem::file_size(output));
  return summary;
}

}  // namespace talus
