#include "talus/jobs/sample.h"

#include "core/output_name.h"
#include "sample/sample_file.h"

namespace talus {

Summary sample(const std::filesystem::path& output, const SampleOptions& options,
               const RunOptions& run) {
  require_fitting_name(output, {NameKind::geotiff}, "sample writes a .tif file");
  return write_sample(output, options, run);
}

}  // namespace talus
