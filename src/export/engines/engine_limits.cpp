#include "export/engines/engine_limits.h"

#include "core/fail.h"
#include "export/engines/conventions.h"
#include "export/engines/landscape_sizes.h"
#include "talus/formats/paint_tiles.h"

namespace talus {

void check_tile_size(ExportTarget engine, const EngineExportOptions& options,
                     const std::string& origin) {
  const int asked = options.tile_size;
  if (asked == 0) return;
  const auto refuse = [&](std::string_view terrain, std::string_view sizes) {
    fail("{}: no {} is {} samples wide. Give a --tile-size {}.", origin, terrain, asked, sizes);
  };
  // Tiles with separate edges are pieces of one Landscape, and are fitted to it.
  const bool is_piece = options.edges == TileEdges::separate && asked >= smallest_landscape;
  if (engine == ExportTarget::unreal && !is_piece && !square_landscape(asked))
    refuse("Unreal Landscape", "such as 127, 253, 505, 1009, 2017, 4033 or 8129");
  if (engine == ExportTarget::unity && !is_power_of_two_tile(asked, smallest_unity_tile))
    refuse("Unity terrain", "of 33, 65, 129, 257, 513, 1025, 2049 or 4097");
  if (engine == ExportTarget::godot && options.plugin != GodotPlugin::terrain3d &&
      !is_power_of_two_tile(asked, smallest_hterrain_tile)) {
    refuse("HTerrain", "of 65, 129, 257, 513, 1025, 2049 or 4097");
  }
}

int most_drawn_layers(ExportTarget engine, const EngineExportOptions& options) {
  constexpr int hdrp_layers = 8;
  if (options.max_layers > 0) return options.max_layers;
  return engine == ExportTarget::unity ? hdrp_layers : max_splat_layers;
}

}  // namespace talus
