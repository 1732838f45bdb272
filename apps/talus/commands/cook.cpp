#include "talus/jobs/cook.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_cook(Command& command) {
  auto& sources = command.argument<std::vector<std::string>>(
      "SOURCE", "Rasters, meshes, clouds and surveys: files, folders, zip files or URLs");
  auto& output = command.output(
      "OUT", "A .talus archive, a folder for a web server, or a file such as .glb or .pmtiles");
  auto& options = command.options_of<CookOptions>();
  command.on_job([&](const RunOptions& run) { return cook(sources, output, options, run); });
}

const Registration cook_command(
    "cook", "Make triangle tiles with a guaranteed error from rasters, meshes or points",
    define_cook);

}  // namespace
}  // namespace talus::cli
