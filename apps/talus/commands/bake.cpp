#include "talus/jobs/bake.h"

#include "source_flags.h"

namespace talus::cli {
namespace {

void define_bake(Command& command) {
  auto& sources = command.state<std::vector<std::string>>();
  auto& output = command.state<std::filesystem::path>();
  auto& options = command.state<BakeOptions>();
  command.list("SOURCE", "", "Rasters, heightmaps and meshes, or folders of them", sources,
               Command::Need::required);
  command.option("-o,--output", "OUT.talus", "The archive to write", output,
                 Command::Need::required);
  command.option("--spacing", "METRES", "The distance between samples (default: the source's)",
                 options.spacing);
  command.option("--crs", "CRS", "The heightfield's CRS (default: the source's, in ground metres)",
                 options.crs);
  command.option("--height-step", "METRES", "What heights are rounded to (default: 0.01 or finer)",
                 options.height_step);
  command.flag("--keep-holes", "Mark where the sources have no ground", options.keep_holes);
  command.option("--shard", "I/N", "Do one share of the work, for `talus merge`", options.shard);
  add_source_flags(command, options.source);
  command.on_job([&](const RunOptions& run) { return bake(sources, output, options, run); });
}

const Registration bake_command("bake", "Make a tiled heightfield from rasters or meshes",
                                define_bake);

}  // namespace
}  // namespace talus::cli
