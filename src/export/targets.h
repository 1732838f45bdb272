#pragma once

#include <filesystem>
#include <optional>

#include "archive/staged_output.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/export/export_options.h"

/// The two families of export_terrain's targets.
namespace talus {

struct Option;

[[nodiscard]] constexpr bool is_engine(ExportTarget target) {
  return target == ExportTarget::unreal || target == ExportTarget::unity ||
         target == ExportTarget::godot;
}

/// Each target with the name that --to gives it.
[[nodiscard]] const std::vector<std::pair<std::string, ExportTarget>>& export_targets();
[[nodiscard]] std::string target_name(ExportTarget target);

/// The target that an output's extension stands for, if there is one.
[[nodiscard]] std::optional<ExportTarget> target_named_by(const std::filesystem::path& output);
/// Throws an Error if the output is named as something that the target does not write.
void require_name_for(ExportTarget target, const std::filesystem::path& output);

/// Whether an option of export counts for the target, or would with --site.
[[nodiscard]] bool may_count_for(const Option& option, ExportTarget target);

/// Checks the options and runs the target's export, which is one of the two below.
Summary export_to_target(const std::filesystem::path& terrain, const std::filesystem::path& output,
                         const ExportOptions& options, const RunOptions& run);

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
