#include "talus/viewer/viewer.h"
#include "viewer_flags.h"

namespace talus::cli {
namespace {

void define_render(Command& command) {
  auto& scene = command.state<SceneArguments>();
  auto& output = command.state<std::filesystem::path>();
  auto& path = command.state<std::filesystem::path>();
  auto& options = command.state<RenderOptions>();
  command.option("-o,--output", "OUT", "A .png or .jpg file, or with --path a folder", output,
                 Command::Need::required);
  command.option("--path", "CSV", "Cameras to fly through: eye x,y,z and look x,y,z on each row",
                 path);
  command.option("--frames", "N", "Frames along the path (default: one a row)", options.frames);
  command.option("--supersample", "1|2", "Samples along each side of a pixel (default: 2)",
                 options.supersample);
  add_viewer_flags(command, scene, options.viewer);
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
