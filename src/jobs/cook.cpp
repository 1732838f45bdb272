#include "talus/jobs/cook.h"

#include "core/fail.h"
#include "export/targets.h"
#include "inputs/gdal/gdal_session.h"
#include "jobs/cook_output.h"
#include "jobs/named_output.h"
#include "jobs/stale_layers.h"
#include "talus/jobs/bake.h"

namespace talus {
namespace {

/// A GeoTIFF is a grid, which the same sources give when they are baked.
Summary bake_for_cook(const std::vector<std::string>& sources, const std::filesystem::path& output,
                      const CookOptions& options, const RunOptions& run) {
  if (options.dry_run)
    fail("{}: a GeoTIFF has no tiles for --dry-run to estimate.", output.string());
  Summary summary = bake(sources, output,
                         {.crs = options.crs,
                          .keep_holes = options.keep_holes,
                          .shard = options.shard,
                          .source = options.source},
                         run);
  summary.note(
      "A GeoTIFF is a grid, so the ground was baked. `talus bake` has the options for that.");
  if (options.max_error || options.frame || !options.water.empty() || options.sea_level)
    summary.warn("--max-error, --frame, --water and --sea-level have no effect on a GeoTIFF");
  return summary;
}

Summary cook_and_export(const std::vector<std::string>& sources,
                        const std::filesystem::path& output, ExportTarget target,
                        const CookOptions& options, const RunOptions& run) {
  Summary summary;
  const CookRequest request = request_cook(sources, output, options, summary);
  const auto make = [&](const std::filesystem::path& archive, const RunOptions& how) {
    cook_output(request, archive, how, summary);
    return summary;
  };
  if (options.dry_run) {
    summary.note("The estimate is for the tiles that the file would be made from.");
    return make(std::filesystem::path(output).concat(".talus"), run);
  }
  return export_through_archive(sources, output, target, "cook", make, run);
}

}  // namespace

Summary cook(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const CookOptions& options, const RunOptions& run) {
  fit_gdal_cache(run.memory);
  CookOptions framed = options;
  framed.frame = check_cook_name(output, options.frame);
  if (const std::optional<ExportTarget> target = target_named_by(output)) {
    return target == ExportTarget::geotiff ? bake_for_cook(sources, output, options, run)
                                           : cook_and_export(sources, output, *target, framed, run);
  }
  Summary summary;
  const CookRequest request = request_cook(sources, output, options, summary);
  if (cook_output(request, output, run, summary)) follow_new_ground(output, run, summary);
  return summary;
}

}  // namespace talus
