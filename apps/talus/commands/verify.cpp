#include "talus/jobs/verify.h"

#include "source_flags.h"

namespace talus::cli {
namespace {

void define_verify(Command& command) {
  auto& terrain = command.state<std::filesystem::path>();
  auto& options = command.state<VerifyOptions>();
  auto& more_sources = command.state<std::vector<std::string>>();
  command.option("TERRAIN", "", "An archive, or a Cesium folder from any program", terrain,
                 Command::Need::required);
  command.list("SOURCE", "", "More sources, after the first --source", more_sources);
  command.list("--source", "SOURCE...", "Measure the true error against what it was made from",
               options.sources);
  command.option("--max-error", "METRES", "The bound to hold it to (default: its own)",
                 options.max_error);
  command.option("--error-map", "OUT.png", "Draw where the error is", options.error_map);
  add_source_flags(command, options.source);
  command.on_job([&](const RunOptions& run) {
    if (options.sources.empty() && !more_sources.empty()) {
      throw UsageError("verify takes one terrain; put --source before its sources");
    }
    options.sources.insert(options.sources.end(), more_sources.begin(), more_sources.end());
    return verify(terrain, options, run);
  });
}

const Registration verify_command("verify",
                                  "Check a terrain's checksums, structure, seams and error",
                                  define_verify);

}  // namespace
}  // namespace talus::cli
