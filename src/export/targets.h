#pragma once

#include <filesystem>

#include "archive/staged_output.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"

/// The two families of export_terrain's targets.
namespace talus {

[[nodiscard]] constexpr bool is_engine(ExportTarget target) {
  return target == ExportTarget::unreal || target == ExportTarget::unity ||
         target == ExportTarget::godot;
}

/// As in "export --to unreal", for an output's manifest.
[[nodiscard]] std::string export_job(ExportTarget target);

/// Writes local mesh tiles into `folder` as 3D Tiles, and publishes it.
void export_3d_tiles(const std::filesystem::path& terrain, StagedFolder& folder,
                     const TileExportOptions& options, const RunOptions& run, Summary& summary);

Summary export_tiles(const std::filesystem::path& terrain, const std::filesystem::path& output,
                     const ExportOptions& options, const RunOptions& run);

Summary export_for_engine(const std::filesystem::path& terrain, const std::filesystem::path& output,
                          const ExportOptions& options, const RunOptions& run);

}  // namespace talus
