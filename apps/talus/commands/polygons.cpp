#include "talus/jobs/polygons.h"

#include <sstream>

#include "command.h"

namespace talus::cli {
namespace {

void add_polygon_source_flags(Command& command, PolygonOptions& options) {
  command.group("Features");
  command.list("--layer", "NAME", "A layer to read; by default all", options.layers);
  command.option("--where", "FILTER", "Keep the features that match, as in \"class = 'forest'\"",
                 options.where);
  command.custom("--properties", "A,B,...", "The attributes to keep, or \"none\"; by default all",
                 [&](const std::string& text) {
                   std::vector<std::string>& names = options.properties.emplace();
                   std::istringstream list(text == "none" ? "" : text);
                   for (std::string name; std::getline(list >> std::ws, name, ',');) {
                     if (!name.empty()) names.push_back(name);
                   }
                 });
  command.option("--source-crs", "CRS", "The sources' CRS, whatever they declare",
                 options.source_crs);
  command.option("--bounds", "W,S,E,N", "The area to keep: degrees on the globe, else metres",
                 options.bounds);
}

void add_polygon_tile_flags(Command& command, PolygonOptions& options) {
  command.group("Tiles");
  command.choice<PolygonLayout>(
      "--layout", "The one that CesiumJS loads (the default), or the 2015 draft",
      {{"cesium", PolygonLayout::cesium}, {"draft", PolygonLayout::draft}}, options.layout);
  command.option("--terrain", "TERRAIN",
                 "The ground, for tight height ranges; by default the output's own",
                 options.terrain);
  command.flag("--shown-levels", "Enclose only the terrain levels that Cesium shows with each tile",
               options.shown_levels);
  command.option("--height-range", "LOW,HIGH",
                 "The ground's range without a terrain (default: -11500,9000)",
                 options.height_range);
  command.option("--precision", "METRES",
                 "The step of the finest tiles; by default from each polygon's size",
                 options.precision);
  command.option("--max-level", "N", "The deepest level allowed", options.max_level);
  command.choice<Frame>("--frame", "For a new archive without a terrain; by default the globe",
                        {{"globe", Frame::globe}, {"local", Frame::local}}, options.frame);
}

void define_polygons(Command& command) {
  auto& sources = command.state<std::vector<std::string>>();
  auto& output = command.state<std::filesystem::path>();
  auto& options = command.state<PolygonOptions>();
  command.list("VECTOR", "", "Files, folders, zips or servers with polygons", sources,
               Command::Need::required);
  command.option("-o,--output", "OUT", "An archive (*.talus) to get the layer, or a folder", output,
                 Command::Need::required);
  add_polygon_source_flags(command, options);
  add_polygon_tile_flags(command, options);
  command.on_job([&](const RunOptions& run) { return polygons(sources, output, options, run); });
}

const Registration polygons_command("polygons", "Tile polygons for a 3D client to drape and pick",
                                    define_polygons);

}  // namespace
}  // namespace talus::cli
