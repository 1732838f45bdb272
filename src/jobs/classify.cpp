#include "talus/jobs/classify.h"

#include "classify/classify_clouds.h"

namespace talus {

Summary classify(const std::vector<std::string>& clouds, const std::filesystem::path& output,
                 const ClassifyOptions& options, const RunOptions& run) {
  return classify_clouds(clouds, output, options, run);
}

}  // namespace talus
