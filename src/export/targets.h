#pragma once

#include <filesystem>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"

/// The two families of export_terrain's targets.
namespace talus {

[[nodiscard]] constexpr bool is_engine(ExportTarget target) {
  return target == ExportTarget::unreal || target == ExportTarget::unity ||
         target == ExportTarget::godot;
}

Summary export_tiles(const std::filesystem::path& terrain, const std::filesystem::path& output,
                     const ExportOptions& options, const RunOptions& run);

Summary export_for_engine(const std::filesystem::path& terrain, const std::filesystem::path& output,
                          const ExportOptions& options, const RunOptions& run);

}  // namespace talus
