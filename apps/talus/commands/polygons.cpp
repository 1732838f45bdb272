#include "talus/jobs/polygons.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_polygons(Command& command) {
  auto& sources = command.argument<std::vector<std::string>>(
      "VECTOR", "Files, folders, zips or servers with polygons");
  auto& output = command.output("OUT", "An archive (*.talus) to get the layer, or a folder");
  auto& options = command.options_of<PolygonOptions>();
  command.on_job([&](const RunOptions& run) { return polygons(sources, output, options, run); });
}

const Registration polygons_command("polygons", "Tile polygons for a 3D client to drape and pick",
                                    define_polygons);

}  // namespace
}  // namespace talus::cli
