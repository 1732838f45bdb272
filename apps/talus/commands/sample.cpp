#include "talus/jobs/sample.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_sample(Command& command) {
  auto& output = command.argument<std::filesystem::path>("OUT", "The GeoTIFF to write");
  auto& options = command.options_of<SampleOptions>();
  command.on_job([&](const RunOptions& run) { return sample(output, options, run); });
}

const Registration sample_command("sample", "Generate a landscape to try things on", define_sample);

}  // namespace
}  // namespace talus::cli
