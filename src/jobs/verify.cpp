#include "talus/jobs/verify.h"

#include "verify/verify_terrain.h"

namespace talus {

Summary verify(const std::filesystem::path& terrain, const VerifyOptions& options,
               const RunOptions& run) {
  return verify_terrain(terrain, options, run);
}

}  // namespace talus
