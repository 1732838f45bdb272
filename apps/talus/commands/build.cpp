#include "talus/jobs/build.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_build(Command& command) {
  auto& recipe = command.argument<std::filesystem::path>(
      "RECIPE", "A TOML file that names the sources, rules and exports");
  auto& options = command.options_of<BuildOptions>();
  command.on_job([&](const RunOptions& run) { return build(recipe, options, run); });
}

const Registration build_command("build", "Run a recipe, redoing only what has changed",
                                 define_build);

}  // namespace
}  // namespace talus::cli
