#include "core/fail.h"
#include "export/targets.h"

namespace talus {

Summary export_for_engine(const std::filesystem::path& terrain,
                          const std::filesystem::path& /*output*/, const ExportOptions& /*options*/,
                          const RunOptions& /*run*/) {
  fail("{}: this build has no such export target.", terrain.string());
}

}  // namespace talus
