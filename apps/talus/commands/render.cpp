#include "scene_arguments.h"
#include "talus/jobs/camera_path.h"
#include "talus/viewer/viewer.h"

namespace talus::cli {
namespace {

void define_render(Command& command) {
  auto& output = command.output("OUT", "A .png or .jpg file, or with --path a folder");
  auto& path = command.state<std::filesystem::path>();
  command.table().add("path", path, "CSV",
                      "Cameras to fly through: eye x,y,z and look x,y,z on each row");
  auto& options = command.options_of<RenderOptions>();
  auto& scene = command.options_of<SceneArguments>();
  command.on_job([&](const RunOptions& run) {
    if (!path.empty() && scene.eye) throw UsageError("give --path or --eye, not both");
    if (!path.empty()) options.path = read_camera_path(path);
    Summary summary;
    const std::vector<Terrain> terrains = open_scene(scene, options.viewer, run, summary);
    summary.merge(render(terrains, output, options, run));
    return summary;
  });
}

const Registration render_command("render", "Draw a picture of terrains, with no display",
                                  define_render);

}  // namespace
}  // namespace talus::cli
