#include "talus/jobs/bake.h"

#include "bake/heightfield/bake_heightfield.h"

namespace talus {

Summary bake(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const BakeOptions& options, const RunOptions& run) {
  return bake_heightfield(sources, output, options, run);
}

}  // namespace talus
