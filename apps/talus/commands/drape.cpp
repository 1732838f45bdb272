#include "talus/jobs/drape.h"

#include <sstream>

#include "command.h"

namespace talus::cli {
namespace {

std::map<std::string, double> parse_widths(const std::string& text) {
  std::map<std::string, double> widths;
  std::istringstream list(text);
  for (std::string item; std::getline(list >> std::ws, item, ',');) {
    const size_t equals = item.rfind('=');
    if (equals == std::string::npos)
      throw UsageError("expected a list such as primary=9,track=3, found \"" + text + "\"");
    parse(item.substr(equals + 1), widths[item.substr(0, equals)]);
  }
  return widths;
}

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
  command.option("--width-from", "ATTRIBUTE", "Take a line's width from this, before --width",
                 options.width_from);
  command.custom("--widths", "VALUE=METRES,...", "The width for each value of that attribute",
                 [&options](const std::string& text) { options.widths = parse_widths(text); });
  command.flag("--outlines", "Write areas as closed lines, not as surfaces", options.outlines);
  command.group("Features");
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
