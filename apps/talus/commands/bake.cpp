#include "talus/jobs/bake.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_bake(Command& command) {
  auto& sources = command.argument<std::vector<std::string>>(
      "SOURCE", "Rasters, heightmaps, meshes, clouds and surveys, or folders of them");
  auto& output =
      command.output("OUT.talus", "The archive to write, or a .tif, .pmtiles or .mbtiles file");
  auto& options = command.options_of<BakeOptions>();
  command.on_job([&](const RunOptions& run) { return bake(sources, output, options, run); });
}

const Registration bake_command("bake", "Make a tiled heightfield from rasters, meshes or points",
                                define_bake);

}  // namespace
}  // namespace talus::cli
