#include "source_flags.h"

namespace talus::cli {

void add_source_flags(Command& command, SourceOptions& options) {
  command.group("Source options");
  command.option("--source-crs", "CRS", "The sources' CRS, as in EPSG:32633", options.crs);
  command.option("--nodata", "VALUE", "A stored value that means no height", options.nodata);
  command.option("--z-scale", "F", "Multiply heights by this", options.z_scale);
  command.option("--z-offset", "METRES", "Then add this", options.z_offset);
  command.option("--geoid", "egm96|FILE|none", "What heights are above, for the globe",
                 options.geoid);
  command.option("--bounds", "W,S,E,N", "The area to keep, in the output's coordinates",
                 options.bounds);
  command.option("--around", "LON,LAT", "Or the centre of a square area", options.around);
  command.option("--size", "METRES", "That square's side", options.size);
  command.choice<Priority>("--priority", "Which of overlapping sources counts (default: finest)",
                           {{"finest", Priority::finest}, {"order", Priority::order}},
                           options.priority);
  command.option("--blend", "METRES", "Fade a raster into the one beneath over this width",
                 options.blend);
  command.option("--fill-distance", "PIXELS", "How far voids are filled (default: 256)",
                 options.fill_distance);
  command.option("--outside-height", "METRES", "What the ground eases to beyond that",
                 options.outside_height);
  add_heightmap_flags(command, options.heightmap);
  add_mesh_flags(command, options.mesh);
}

}  // namespace talus::cli
