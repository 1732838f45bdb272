#pragma once

#include <cstdint>

#include "talus/core/option_fields.h"
#include "talus/export/engine_options.h"
#include "talus/export/tile_options.h"

namespace talus {

enum class ExportTarget : uint8_t {
  cesium,
  tiles_3d,
  gltf,
  obj,
  maszyna,
  terrain_rgb,
  unreal,
  unity,
  godot,
  geotiff,
  landxml,
  dxf,
  /// Every layer as plain files, for a TileSource or a static host.
  runtime,
  /// The one that the output's extension stands for, as gltf for ".glb". Without one, cesium.
  by_name,
};

struct ExportOptions {
  ExportTarget to = ExportTarget::by_name;
  /// For cesium, tiles_3d, gltf, obj, maszyna, terrain_rgb, landxml and dxf.
  TileExportOptions tiles;
  /// For unreal, unity, godot and geotiff.
  EngineExportOptions engine;
};
void add_fields(OptionTable& table, ExportOptions& options);

}  // namespace talus
