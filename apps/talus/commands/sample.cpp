#include "talus/jobs/sample.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_sample(Command& command) {
  auto& output = command.state<std::filesystem::path>();
  auto& options = command.state<SampleOptions>();
  command.option("OUT", "", "The GeoTIFF to write", output, Command::Need::required);
  command.option("--size", "N", "Pixels a side (default: 1024)", options.size);
  command.on_job([&](const RunOptions& run) { return sample(output, options, run); });
}

const Registration sample_command("sample", "Generate a landscape to try things on", define_sample);

}  // namespace
}  // namespace talus::cli
