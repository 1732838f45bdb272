#include "imagery/tiling/imagery_layer.h"

#include "archive/archive_file.h"
#include "archive/changed_choices.h"
#include "archive/open_store.h"
#include "core/fail.h"
#include "core/hash.h"
#include "core/option_table.h"
#include "formats/json.h"
#include "imagery/tiling/tile_pyramid.h"
#include "inputs/files/fingerprints.h"

namespace talus::imaging {
namespace {

/// What every cell depends on: the options, and what was settled from them.
nlohmann::json choices_of(const ImageryOptions& options, const ImageryPlan& plan,
                          const std::string& crs) {
  nlohmann::json choices = tile_choices(options);
  if (options.level) choices["level"] = *options.level;
  if (plan.grid.is_mercator) return choices;
  const Box2& root = plan.grid.root;
  choices["grid"] = {root.low.x, root.low.y, root.size().x};
  choices["crs"] = fmt::format("{:016x}", hash_text(crs));
  return choices;
}

std::vector<Cell> cells_of(const ImageryPlan& plan, Shard shard) {
  std::vector<Cell> cells;
  for (const auto& [key, cell] : plan.cells)
    cells.push_back({.key = key, .cost = std::ldexp(1.0, 2 * (cell.deepest - key.level))});
  return cells_of_shard(std::move(cells), shard);
}

}  // namespace

Ground ground_of(const std::filesystem::path& archive, const ImageryOptions& options, bool force) {
  Ground asked{options.frame.value_or(options.crs.empty() ? Frame::globe : Frame::local)};
  if (!options.crs.empty()) {
    const CrsInfo info = describe_crs(options.crs);
    if (asked.frame == Frame::globe) fail("--crs is for the local frame. Leave it or --frame out.");
    if (info.geographic || info.unit != 1)
      fail("--crs {} is not in metres, as a local terrain must be.", info.name);
    asked.crs = info.horizontal;
  }
  if (!looks_like_archive(archive)) return asked;
  try {
    const Ground found = Ground::of(open_store_or_shard(archive)->table());
    const bool is_open = !options.frame && !asked.crs;
    const bool agrees =
        found.frame == asked.frame && (!asked.crs || same_crs(*asked.crs, *found.crs));
    // A working copy refuses what disagrees, and says how to go on.
    return is_open || agrees ? found : asked;
  } catch (const Error&) {
    if (!force) throw;
    return asked;
  }
}

bool make_layer(std::span<const std::string> pictures, const std::filesystem::path& archive,
                const Ground& ground, const ImageryOptions& options, const RunOptions& run,
                Summary& summary) {
  const InputLog opened;
  WorkingCopy working_copy(
      archive,
      {.job = Layer::imagery, .frame = ground.frame, .shard = options.shard, .force = run.force});
  PictureFiles files =
      open_pictures(pictures, options, working_copy.scratch_folder(), run, summary);
  std::vector<std::string> paths;
  for (const auto& file : files) paths.push_back(file->path());
  const PictureMosaic mosaic(std::move(files), ground, options, summary);
  working_copy.set_crs(mosaic.crs(), same_crs);
  summary.set("frame", std::string(to_string(ground.frame)));
  summary.set("pictures", mosaic.pictures().size());
  summary.set("picture_pixel_m", mosaic.finest().pixel_size);

  const ImageryPlan plan = plan_imagery(mosaic, options.level, summary);
  const std::string choices = json_text(choices_of(options, plan, working_copy.table().crs));
  const std::string changed = changed_choices(working_copy.table(), Layer::imagery, choices);
  if (!changed.empty())
    summary.note("Everything was redone, because this has changed: " + changed + ".");
  std::vector<Cell> cells = cells_of(plan, options.shard);
  fingerprint_cells(cells, run, [&, seed = hash_text(choices)](Cell& cell) {
    const PlannedCell& planned = plan.cells.at(cell.key);
    cell.fingerprint = mosaic.fingerprint(planned.pictures, hash_number(planned.deepest, seed));
  });

  ImageryDetails details{options.format, options.quality, options.attribution};
  if (!mosaic.finest().file->transform()) details.laid_over = ground.extent;
  LayerInfo& info = working_copy.layer(Layer::imagery);
  info.root = plan.grid.root;
  info.extent = mosaic.extent();
  info.options = choices;
  info.details = encode_imagery_details(details);
  describe_inputs(paths, opened, info);

  const TilePyramid pyramid(plan.grid, details);
  const auto make = [&](TileKey key, CellOutput& output) {
    pyramid.make_cell(key, plan.cells.at(key), mosaic, output);
  };
  run_cells(working_copy, cells, {"tiling", TilePyramid::cell_memory, make}, run, summary);
  mosaic.report(summary);
  if (options.shard.count == 1) finish_layer(working_copy, run, summary);
  return working_copy.publish();
}

void finish_layer(WorkingCopy& working_copy, const RunOptions& run, Summary& summary) {
  const LayerInfo& info = working_copy.layer(Layer::imagery);
  const ImageryDetails details = decode_imagery_details(info.details);
  const TilePyramid pyramid(ImageryGrid::of(working_copy.table()), details);
  const auto make = [&pyramid](TileKey key, const ChildSummaries& children, CellOutput& output) {
    pyramid.make_parent(key, children, output);
  };
  run_parents(working_copy, make, run);

  const std::vector<TileEntry> index = working_copy.index(Layer::imagery);
  if (index.empty()) {
    working_copy.abandon();
    fail(
        "{}: has no pixel to show: all are empty, black, outside --bounds or too small for "
        "--level. Check those, --nodata and --keep-collars.",
        info.sources.empty() ? working_copy.output().string() : info.sources.front().path);
  }
  int64_t bytes = 0;
  for (const TileEntry& entry : index) bytes += entry.stored_size;
  summary.set("image_format", std::string(image_format_name(details.format)));
  summary.set("deepest_level", index.back().key.level);
  summary.set("pixel_m", static_cast<double>(index.back().edge));
  summary.set("tiles", index.size());
  summary.set("size_bytes", bytes);
}

}  // namespace talus::imaging
