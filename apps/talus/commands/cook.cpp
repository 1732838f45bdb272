#include "talus/jobs/cook.h"

#include "source_flags.h"

namespace talus::cli {
namespace {

void define_cook(Command& command) {
  auto& sources = command.state<std::vector<std::string>>();
  auto& output = command.state<std::filesystem::path>();
  auto& options = command.state<CookOptions>();
  command.list("SOURCE", "", "Rasters and meshes: files, folders, zip files or URLs", sources,
               Command::Need::required);
  command.option("-o,--output", "OUT", "An archive ending in .talus, or a folder for a web server",
                 output, Command::Need::required);
  command.option("--max-error", "METRES",
                 "The bound on the finest tiles' error (default: to suit the source)",
                 options.max_error);
  command.choice<Frame>("--frame", "Default: globe for a georeferenced raster, else local",
                        {{"globe", Frame::globe}, {"local", Frame::local}}, options.frame);
  command.option("--crs", "CRS", "The CRS of a local terrain (default: the source's, in metres)",
                 options.crs);
  command.flag("--gzip", "Gzip a Cesium folder's tiles", options.gzip);
  command.option("--water", "VECTOR", "Mark these polygons as water, on the globe", options.water);
  command.option("--sea-level", "METRES",
                 "Mark ground at or below this height as water, on the globe", options.sea_level);
  command.option("--shard", "I/N", "Do one of N shares of the work, for `talus merge`",
                 options.shard);
  command.flag("--dry-run", "Only estimate the levels, tiles and size", options.dry_run);
  add_source_flags(command, options.source);
  command.on_job([&](const RunOptions& run) { return cook(sources, output, options, run); });
}

const Registration cook_command(
    "cook", "Make triangle tiles with a guaranteed error from rasters and meshes", define_cook);

}  // namespace
}  // namespace talus::cli
