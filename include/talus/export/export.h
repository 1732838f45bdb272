#pragma once

#include <cstdint>
#include <filesystem>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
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
};

struct ExportOptions {
  ExportTarget to = ExportTarget::cesium;
  /// For cesium, tiles_3d, gltf, obj, maszyna and terrain_rgb.
  TileExportOptions tiles;
  /// For unreal, unity, godot and geotiff.
  EngineExportOptions engine;
};

/// Writes a terrain as another program's files. Earlier output stays whole until the new one is.
///
/// Throws Error if the terrain lacks the layer or the frame that the target needs.
Summary export_terrain(const std::filesystem::path& terrain, const std::filesystem::path& output,
                       const ExportOptions& options, const RunOptions& run = {});

}  // namespace talus
