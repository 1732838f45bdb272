#include "talus/jobs/imagery.h"

#include "archive/open_store.h"
#include "core/fail.h"
#include "imagery/tiling/imagery_layer.h"
#include "imagery/tiling/web_output.h"
#include "inputs/crs/crs_options.h"
#include "inputs/gdal/gdal_session.h"
#include "webmap/tile_writer.h"

namespace talus {

Summary imagery(const std::vector<std::string>& pictures, const std::filesystem::path& output,
                const ImageryOptions& options, const RunOptions& run) {
  imaging::require_imagery_name(output);
  const ImageryOptions checked = settled(options);
  const bool is_archive = is_archive_path(output);
  if (!checked.base_url.empty() && (is_archive || container_named(output) != TileContainer::folder))
    fail("{}: --base-url is for a folder of tiles. Leave it out.", output.string());
  if (!is_archive && checked.shard.count > 1)
    fail("{}: a shard is an archive. End its name in .talus.", output.string());
  if (!is_archive && (checked.frame == Frame::local || !checked.crs.empty())) {
    fail("{}: these tiles are always in Web Mercator. For a local frame, end its name in .talus.",
         output.string());
  }
  fit_gdal_cache(run.memory);
  Summary summary;
  summary.set("output", output.string());
  const auto make = [&](const std::filesystem::path& archive, const RunOptions& how) {
    return imaging::make_layer(pictures, archive, imaging::ground_of(archive, checked, how.force),
                               checked, how, summary);
  };
  if (!is_archive) {
    imaging::make_web_tiles(output, checked.format, checked.base_url, make, run, summary);
  } else if (!make(output, run)) {
    summary.note("Nothing has changed, so the output was left as it is.");
  }
  return summary;
}

}  // namespace talus
