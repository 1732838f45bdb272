#include <algorithm>

#include "archive/staged_output.h"
#include "core/fail.h"
#include "core/files.h"
#include "core/option_table.h"
#include "core/output_name.h"
#include "core/progress.h"
#include "core/text.h"
#include "talus/viewer/viewer.h"
#include "viewer/draw/renderer.h"
#include "viewer/gl/context.h"
#include "viewer/scene/camera_path.h"
#include "viewer/scene/edit_files.h"

namespace talus {
namespace viewer {
namespace {

void check_render_options(const RenderOptions& options) {
  check_ranges(options);
  if (options.path.size() > max_frames) {
    fail("a path may have from 1 to {} frames", max_frames);
  }
  if (options.frames > 0 && options.path.empty()) fail("--frames needs a --path to fly along");
}

bool names_a_jpeg(const std::filesystem::path& output) {
  const std::string extension = lower_case(output.extension().string());
  if (extension == ".jpg" || extension == ".jpeg") return true;
  if (extension == ".png") return false;
  fail("{}: a picture's name must end in .png or .jpg. A folder of frames needs a --path.",
       output.string());
}

/// Takes pictures, each with all of its tiles loaded, and keeps their largest figures.
class Photographer {
 public:
  Photographer(const Scene& scene, const ViewerOptions& options, Summary& summary)
      : scene_(scene), summary_(summary), renderer_(scene, options, Loading::blocking, summary) {}

  Image take(const Shot& shot) {
    renderer_.settle(shot);
    renderer_.draw();
    const FrameStats& stats = renderer_.stats();
    summary_.set("triangles", raise(largest_.triangles, stats.triangles));
    summary_.set("draw_calls", raise(largest_.draw_calls, stats.draw_calls));
    summary_.set("cache_bytes", raise(largest_.cache_bytes, stats.cache_bytes));
    if (stats.over_budget) summary_.warn("the view wants more tiles than --cache holds");
    const glm::dvec3 place = scene_.to_place(shot.camera.eye);
    if (renderer_.drawn_height(place).value_or(place.z) > place.z) {
      summary_.warn("the eye is under the ground. `talus query` gives the ground's height.");
    }
    return renderer_.read_picture();
  }

 private:
  template <class Number>
  static Number raise(Number& largest, Number value) {
    return largest = std::max(largest, value);
  }

  FrameStats largest_;
  const Scene& scene_;
  Summary& summary_;
  gl::HeadlessContext context_;
  Renderer renderer_;
};

void render_picture(const Scene& scene, const Shot& shot, const std::filesystem::path& output,
                    const RenderOptions& options, const RunOptions& run, Summary& summary) {
  const auto encode = names_a_jpeg(output) ? encode_jpeg : encode_png;
  StagedFile file(output, "render", run.force);
  Progress progress(run, "drawing", 1);
  const Image picture = Photographer(scene, options.viewer, summary).take(shot);
  progress.advance();
  write_file(file.path(), encode(picture, generator_name));
  file.publish();
}

void render_frames(const Scene& scene, Shot shot, const std::filesystem::path& output,
                   const RenderOptions& options, const RunOptions& run, Summary& summary) {
  constexpr double frames_per_second = 30;
  require_fitting_name(output, {}, "with --path, render writes a folder of frames");
  const int frames = options.frames > 0 ? options.frames : static_cast<int>(options.path.size());
  StagedFolder folder(output, "render", run.force);
  Progress progress(run, "drawing", frames);
  Photographer photographer(scene, options.viewer, summary);
  for (int frame = 0; frame < frames; ++frame) {
    shot.camera = scene.camera_at(pose_along(options.path, frame / std::max(frames - 1.0, 1.0)));
    shot.seconds = frame / frames_per_second;
    folder.write(fmt::format("frame_{:05}.png", frame + 1),
                 encode_png(photographer.take(shot), generator_name));
    progress.advance();
  }
  folder.publish();
  summary.set("frames", frames);
}

}  // namespace
}  // namespace viewer

Summary render(const std::vector<Terrain>& terrains, const std::filesystem::path& output,
               const RenderOptions& options, const RunOptions& run) {
  viewer::check_render_options(options);
  viewer::load_edit_files(terrains, options.viewer.edits, false);
  const viewer::Scene scene(terrains);
  ViewerOptions first = options.viewer;
  if (!options.path.empty()) first.camera = options.path.front();
  viewer::Shot shot = viewer::first_shot(scene, first);
  // Past this, the buffers alone would take gigabytes.
  constexpr int most_supersampled_pixels = 4096 * 4096;
  shot.supersample =
      shot.size.x * shot.size.y <= most_supersampled_pixels ? options.supersample : 1;

  Summary summary;
  summary.set("output", output.string());
  summary.set("size", fmt::format("{}x{}", shot.size.x, shot.size.y));
  viewer::describe_shot(scene, shot, summary);
  if (shot.supersample != options.supersample) summary.note("too many pixels to supersample");
  if (options.path.empty()) {
    viewer::render_picture(scene, shot, output, options, run, summary);
  } else {
    viewer::render_frames(scene, shot, output, options, run, summary);
  }
  return summary;
}

}  // namespace talus
