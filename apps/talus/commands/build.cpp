#include "talus/jobs/build.h"

#include "command.h"

namespace talus::cli {
namespace {

void define_build(Command& command) {
  auto& recipe = command.state<std::filesystem::path>();
  auto& options = command.state<BuildOptions>();
  command.option("RECIPE", "", "A TOML file that names the sources, rules and exports", recipe,
                 Command::Need::required);
  command.flag("--check", "Only check the recipe and list its steps", options.check);
  command.flag("--refresh", "Fetch from servers afresh, and fail if one cannot be reached",
               options.refresh);
  command.on_job([&](const RunOptions& run) { return build(recipe, options, run); });
}

const Registration build_command("build", "Run a recipe, redoing only what has changed",
                                 define_build);

}  // namespace
}  // namespace talus::cli
