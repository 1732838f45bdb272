#include "scene_arguments.h"
#include "talus/viewer/viewer.h"

namespace talus::cli {
namespace {

void define_view(Command& command) {
  auto& options = command.options_of<ViewerOptions>();
  auto& scene = command.options_of<SceneArguments>();
  command.on_job([&](const RunOptions& run) {
    Summary summary;
    const std::vector<Terrain> terrains = open_scene(scene, options, run, summary);
    summary.merge(view(terrains, options, run));
    return summary;
  });
}

const Registration view_command("view", "Fly, orbit and walk over terrains in a window",
                                define_view);

}  // namespace
}  // namespace talus::cli
