#include "source_flags.h"

namespace talus::cli {

void add_heightmap_flags(Command& command, HeightmapOptions& options) {
  command.group("Heightmap options");
  command.option("--pixel-size", "METRES", "The spacing of a raster with no georeferencing",
                 options.pixel_size);
}

}  // namespace talus::cli
