#include "talus/jobs/sample.h"

#include "sample/sample_file.h"

namespace talus {

Summary sample(const std::filesystem::path& output, const SampleOptions& options,
               const RunOptions& run) {
  return write_sample(output, options, run);
}

}  // namespace talus
