#include "talus/jobs/export.h"

#include "export/targets.h"

namespace talus {

Summary export_terrain(const std::filesystem::path& terrain, const std::filesystem::path& output,
                       const ExportOptions& options, const RunOptions& run) {
  return export_to_target(terrain, output, options, run);
}

}  // namespace talus
