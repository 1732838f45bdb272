#include "export/targets.h"

namespace talus {

Summary export_terrain(const std::filesystem::path& terrain, const std::filesystem::path& output,
                       const ExportOptions& options, const RunOptions& run) {
  switch (options.to) {
    case ExportTarget::unreal:
    case ExportTarget::unity:
    case ExportTarget::godot:
    case ExportTarget::geotiff:
      return export_for_engine(terrain, output, options, run);
    default:
      return export_tiles(terrain, output, options, run);
  }
}

}  // namespace talus
