#include "talus/jobs/drape.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_drape(Command& command) {
  auto& terrain = command.state<std::filesystem::path>();
  auto& vector = command.state<std::string>();
  auto& output = command.state<std::filesystem::path>();
  auto& options = command.state<DrapeOptions>();
  command.option("TERRAIN", "", "An archive or a Cesium folder", terrain, Command::Need::required);
  command.option("VECTOR", "", "Points, lines or areas: anything that GDAL reads", vector,
                 Command::Need::required);
  command.option("-o,--output", "OUT", "The file to write: .gpkg, .geojson, .shp, .glb and others",
                 output, Command::Need::required);
  command.option("--tolerance", "METRES", "How far a line may leave the ground (default: 0.02)",
                 options.tolerance);
  command.option("--lift", "METRES", "Add this to every height", options.lift);
  command.flag("--span", "Run bridges and tunnels straight between their ends", options.span);
  command.option("--width", "METRES", "The width of every ribbon (default: from the attributes)",
                 options.width);
  command.flag("--outlines", "Write areas as closed lines, not as surfaces", options.outlines);
  command.group("Source options");
  command.list("--layer", "NAME", "A layer to read (default: all)", options.layers);
  command.option("--where", "FILTER", "Only these features, as in \"highway = 'primary'\"",
                 options.where);
  command.option("--source-crs", "CRS", "The vector's CRS, in place of any that it declares",
                 options.source_crs);
  command.on_job(
      [&](const RunOptions& run) { return drape(terrain, vector, output, options, run); });
}

const Registration drape_command("drape", "Lay points, roads and areas on the ground",
                                 define_drape);

}  // namespace
}  // namespace talus::cli
