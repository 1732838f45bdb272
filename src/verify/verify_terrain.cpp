#include "verify/verify_terrain.h"

#include "archive/open_store.h"
#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/option_table.h"
#include "inputs/gdal/gdal_session.h"
#include "store/staleness.h"
#include "verify/source_error.h"
#include "verify/web_tile_checks.h"

namespace talus::checks {
namespace {

void check_verify_options(const VerifyOptions& options) {
  check_ranges(options);
  if (options.sources.empty() && (options.max_error || !options.error_map.empty())) {
    fail("--max-error and --error-map need the terrain's sources. Name them with --source.");
  }
}

Summary::Table source_rows(const SourceStack& stack, std::span<const double> bounds,
                           const ErrorTally& tally) {
  Summary::Table rows;
  for (size_t rank = 0; rank < bounds.size(); ++rank) {
    Summary& row = rows.emplace_back();
    row.set("source", stack.sources()[rank].name());
    if (std::isfinite(bounds[rank])) row.set("error_bound_m", bounds[rank]);
    row.set("max_error_m", to_micrometres(tally.share_of(rank).largest));
    row.set("samples", tally.share_of(rank).count);
  }
  return rows;
}

class TerrainCheck {
 public:
  TerrainCheck(const Inspection& inspection, const VerifyOptions& options)
      : inspection_(inspection), options_(options), table_(inspection.store.table()) {}

  void run() {
    // Opened first, so that a mistake in these is not found only after a long wait.
    if (!options_.error_map.empty())
      map_file_.emplace(options_.error_map, "verify", inspection_.run.force);
    for (const Layer layer : {Layer::mesh, Layer::height}) {
      if (!options_.sources.empty() && table_.layers.contains(layer))
        sources_.try_emplace(layer, inspection_, layer, options_);
    }

    inspection_.summary.set("frame", std::string(to_string(table_.frame)));
    for (const std::string& fault : inspection_.store.container_faults()) {
      inspection_.faults.add("container is damaged", fault);
    }
    if (table_.layers.empty()) inspection_.faults.add("the terrain has no layers");
    warn_of_stale_layers(inspection_.store, inspection_.summary);
    for (const auto& [layer, info] : table_.layers) check_layer(layer);
    if (!options_.sources.empty() && sources_.empty()) {
      fail("{}: it has neither mesh nor height tiles to compare with --source",
           inspection_.store.name());
    }
  }

 private:
  void check_layer(Layer layer) {
    const TileTree tree(inspection_.store.index(layer));
    inspection_.summary.count("tiles", std::ssize(tree.entries()));
    if (layer == Layer::mesh) return check_mesh_layer(tree);
    if (layer != Layer::height) return check_other_layer(inspection_, layer, tree);
    check_heightfield(inspection_, tree);
    // Beside mesh tiles, --max-error is theirs: a heightfield promises no bound between samples.
    const bool is_alone = !table_.layers.contains(Layer::mesh);
    compare(layer, tree, is_alone ? options_.max_error : std::nullopt,
            is_alone ? "" : "heightfield_", measure_heightfield);
  }

  void check_mesh_layer(const TileTree& tree) {
    for (const TileEntry& entry : tree.entries()) {
      inspection_.faults.expect(entry.key.level == 0 || tree.find(entry.key.parent()) != nullptr,
                                "parent missing", entry.key);
      inspection_.summary.count("triangles", entry.count);
    }
    std::vector<OpenSeam> open_seams;
    if (table_.frame == Frame::globe) {
      check_globe_mesh(inspection_, tree);
    } else {
      open_seams = check_local_mesh(inspection_, tree);
    }
    compare(Layer::mesh, tree, options_.max_error, "", [&](const Comparison& comparison) {
      return measure_mesh_layer(comparison, open_seams);
    });
    for (const OpenSeam& seam : open_seams) {
      inspection_.faults.add("crack between neighbours", seam.key,
                             fmt::format("at {:.10g}, {:.10g}", seam.position.x, seam.position.y));
    }
    if (!open_seams.empty() && sources_.empty()) {
      inspection_.summary.note(
          "a step in the source that lies exactly on a tile border looks like a crack; --source "
          "tells them apart");
    }
  }

  /// For each source: the bound that was given, or else the one that the layer promises it.
  [[nodiscard]] std::vector<double> bounds_of(Layer layer, const SourceStack& stack,
                                              std::optional<double> given) const {
    const bool promises = inspection_.recorded(layer, "max_error").has_value();
    std::vector<double> bounds;
    for (const StackedSource& source : stack.sources())
      bounds.push_back(given.value_or(promises ? source.bound : INFINITY));
    return bounds;
  }

  void compare(Layer layer, const TileTree& tree, std::optional<double> given,
               const std::string& prefix,
               const std::function<ErrorTally(const Comparison&)>& measure) {
    if (sources_.empty()) return;
    const ReferenceSurface& source = sources_.at(layer);
    const SourceStack& stack = source.stack();
    std::optional<ErrorMap> map;
    if (map_file_ && measured_ == 0) {
      const double side =
          std::sqrt(source.amount_in(stack.extent())) * (source.has_meshes() ? 2 : 0.7);
      map.emplace(stack.extent(), stack.on_globe(),
                  static_cast<int>(std::clamp(side, 16.0, 1024.0)));
    }
    ++measured_;
    const bool was_sound = inspection_.faults.empty();
    const std::vector<double> bounds = bounds_of(layer, stack, given);
    const ErrorTally tally = measure({inspection_, tree, source, bounds, map ? &*map : nullptr});
    const double loosest = std::ranges::max(bounds);
    if (std::isfinite(loosest)) inspection_.summary.set(prefix + "error_bound_m", loosest);
    tally.report(prefix, inspection_.summary);
    if (bounds.size() > 1)
      inspection_.summary.set(prefix + "stack", source_rows(stack, bounds, tally));
    if (tally.count() == 0)
      inspection_.faults.add("the source and the terrain have no ground in common");
    if (was_sound && !inspection_.faults.empty() && table_.layers.at(layer).rules < 2) {
      inspection_.summary.note(
          "the terrain does not record its source options, so give verify the same ones");
    }
    if (!map || !map_file_) return;
    const double yellow = std::isfinite(loosest) ? loosest : tally.largest();
    map->write(map_file_->path(), yellow);
    map_file_->publish();
    inspection_.summary.set("error_map_yellow_m", yellow);
  }

  const Inspection& inspection_;
  const VerifyOptions& options_;
  const TerrainTable& table_;
  std::optional<StagedFile> map_file_;
  std::map<Layer, ReferenceSurface> sources_;
  int measured_ = 0;
};

}  // namespace
}  // namespace talus::checks

namespace talus {

Summary verify_terrain(const std::filesystem::path& terrain, const VerifyOptions& options,
                       const RunOptions& run) {
  checks::check_verify_options(options);
  if (!options.sources.empty()) fit_gdal_cache(run.memory);
  Summary summary;
  checks::Faults faults;
  if (const std::optional<WebTiles> tiles = open_web_tiles(terrain)) {
    checks::check_web_tiles(*tiles, options, run, faults, summary);
  } else {
    const std::shared_ptr<const TileStore> store = open_store(terrain);
    const checks::Inspection inspection{*store, run, faults, summary};
    checks::TerrainCheck(inspection, options).run();
  }
  summary.set("faults", faults.table());
  summary.set_passed(faults.empty());
  return summary;
}

}  // namespace talus
