#include "talus/jobs/drape.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_drape(Command& command) {
  auto& terrain =
      command.argument<std::filesystem::path>("TERRAIN", "An archive or a Cesium folder");
  auto& vector =
      command.argument<std::string>("VECTOR", "Points, lines or areas: anything that GDAL reads");
  auto& output = command.output("OUT", "The file to write: .gpkg, .geojson, .shp, .glb and others");
  auto& options = command.options_of<DrapeOptions>();
  command.on_job(
      [&](const RunOptions& run) { return drape(terrain, vector, output, options, run); });
}

const Registration drape_command("drape", "Lay points, roads and areas on the ground",
                                 define_drape);

}  // namespace
}  // namespace talus::cli
