#include "export_flags.h"

namespace talus::cli {

void add_engine_export_flags(Command& command, EngineExportOptions& options) {
  command.group("Options for unreal, unity, godot and geotiff");
  command.option("--spacing", "METRES", "Resample to this distance between samples",
                 options.spacing);
  command.option("--tile-size", "SAMPLES", "Split into tiles of this side, as in 1009 or 1025",
                 options.tile_size);
  command.option("--height-range", "LOW,HIGH", "The heights that 16-bit files span",
                 options.height_range);
  command.choice<HeightFormat>("--height-format", "unreal: the height files (default: png)",
                               {{"png", HeightFormat::png}, {"r16", HeightFormat::r16}},
                               options.height_format);
  command.choice<TileEdges>("--edges", "unreal: whether tiles repeat their edge (default: shared)",
                            {{"shared", TileEdges::shared}, {"separate", TileEdges::separate}},
                            options.edges);
  command.choice<GodotPlugin>("--plugin", "godot: whose files to write (default: both)",
                              {{"both", GodotPlugin::both},
                               {"terrain3d", GodotPlugin::terrain3d},
                               {"hterrain", GodotPlugin::hterrain}},
                              options.plugin);
  command.option("--max-layers", "N", "How many layers your material draws (default: 16; unity: 8)",
                 options.max_layers);
  command.list("--features", "FILE", "Draped roads, water or points to include; may be repeated",
               options.features);
}

}  // namespace talus::cli
