#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <future>

#include "core/fail.h"
#include "core/progress.h"
#include "talus/viewer/viewer.h"
#include "viewer/draw/polygon_renderer.h"
#include "viewer/draw/renderer.h"
#include "viewer/gl/context.h"
#include "viewer/window/overlay.h"
#include "viewer/window/panel.h"

namespace talus {
namespace viewer {
namespace {

/// May wait for the disk, so it runs beside the frames.
std::optional<Probe> probe_along(const Scene& scene, const PolygonRenderer* polygons,
                                 const Ray& ray) {
  try {
    const std::optional<RayHit> hit = ray_cast(scene.terrains(), ray);
    if (!hit) return std::nullopt;
    Probe probe{hit->ground};
    if (const Terrain* terrain = terrain_at(scene.terrains(), hit->ground)) {
      const int material = terrain->ground(hit->ground).value_or(GroundPoint{}).material;
      if (material >= 0) probe.material = terrain->materials().at(material).name;
    }
    if (polygons != nullptr) probe.feature = polygons->properties_at(hit->ground);
    return probe;
  } catch (const Error&) {
    return std::nullopt;  // The streams report damaged tiles.
  }
}

/// One window, from opening to closing.
class Session {
 public:
  Session(const Scene& scene, const ViewerOptions& options, Summary& summary)
      : scene_(scene),
        summary_(summary),
        shot_(first_shot(scene, options)),
        home_(shot_.camera),
        choices_{shot_.settings},
        readings_{.cache_budget = options.cache_bytes, .on_globe = scene.on_globe()},
        window_(options.size),
        renderer_(scene, options, Loading::background, summary),
        controls_(scene, [this](glm::dvec2 point) { return renderer_.drawn_height(point); }),
        brush_(scene, options.edits, summary) {
    if (!choices_.draw.shadows) choices_.draw.shadows = !gl::driver_is_software();
  }

  void run(const RunOptions& run) {
    try {
      show_frames(run);
    } catch (const std::exception& error) {
      const std::string rescued = brush_.rescue();
      if (rescued.empty()) throw;
      fail("{}\n{}", error.what(), rescued);
    }
    if (const std::string rescued = brush_.rescue(); !rescued.empty()) summary_.warn(rescued);
    report();
  }

 private:
  void show_frames(const RunOptions& run) {
    renderer_.update(shot_);
    while (!window_.closing()) {
      check_cancelled(run);
      const glm::ivec2 least = glm::min(window_.pixels(), window_.size());
      const bool hidden = least.x < 1 || least.y < 1;
      const Input input = window_.poll(hidden ? 0.1 : 0);
      if (!hidden) frame(input);
      if (input.held[GLFW_KEY_ESCAPE]) break;
    }
  }

  void frame(Input input) {
    constexpr double longest_step = 0.25;
    const double now = glfwGetTime();
    const double elapsed = now - std::exchange(shot_.seconds, now);
    const bool on_panel = overlay_.begin(window_, input, elapsed);
    if (on_panel) {
      input.wheel = 0;
    } else {
      probe_cursor(input.cursor);
    }
    for (const int key : input.pressed) apply_shortcut(key, choices_);
    brush_.take_keys(input);
    brush_.stroke(input, on_panel ? std::nullopt : std::optional(ray_through(input.cursor)), now);
    if (on_panel || (brush_.is_active() && input.buttons[GLFW_MOUSE_BUTTON_LEFT]))
      input.drag = {0, 0};
    if (choices_.panel) show_panel(choices_, brush_, readings_);
    steer(input, std::min(elapsed, longest_step));

    shot_.size = glm::max(window_.pixels(), 1);
    renderer_.update(shot_);
    if (brush_.is_active() && !on_panel && readings_.probe) show_outline(readings_.probe->place);
    renderer_.draw();
    renderer_.present();
    overlay_.draw();
    window_.swap_buffers();

    ++frames_;
    readings_.stats = renderer_.stats();
    readings_.eye = scene_.to_place(shot_.camera.eye);
    readings_.warnings = summary_.warnings();
    window_.set_title(fmt::format("talus: {}{}{}", travel_name(), brush_.title(),
                                  readings_.stats.settled ? "" : ", loading"));
  }

  void steer(const Input& input, double seconds) {
    if (std::ranges::count(input.pressed, 'R') > 0) {
      shot_.camera = home_;
      choices_.travel = Travel::fly;
    }
    if (choices_.travel != controls_.travel()) controls_.set_travel(choices_.travel, shot_.camera);
    controls_.move(shot_.camera, input, seconds);
    shot_.settings = choices_.draw;
    if (choices_.frozen != shot_.frozen.has_value()) {
      shot_.frozen = choices_.frozen ? std::optional(renderer_.camera_view()) : std::nullopt;
    }
  }

  void probe_cursor(glm::dvec2 cursor) {
    if (probe_.valid()) {
      if (probe_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
      readings_.probe = probe_.get();
    }
    probe_ = std::async(std::launch::async, probe_along, std::cref(scene_), renderer_.polygons(),
                        ray_through(cursor));
  }

  [[nodiscard]] Ray ray_through(glm::dvec2 cursor) const {
    const glm::dvec2 offset = (cursor / glm::dvec2(window_.size()) - 0.5) * glm::dvec2(shot_.size);
    const glm::dvec3 way(offset.x, renderer_.camera_view().focal_pixels, -offset.y);
    return {shot_.camera.eye, scene_.axes_of(shot_.camera) * way};
  }

  /// The cursor that would point at a place, unless that is behind the eye.
  [[nodiscard]] std::optional<glm::dvec2> cursor_at(const glm::dvec3& place) const {
    const glm::dvec3 way =
        (scene_.to_world(place) - shot_.camera.eye) * scene_.axes_of(shot_.camera);
    if (way.y < 0.01) return std::nullopt;
    const glm::dvec2 offset =
        glm::dvec2(way.x, -way.z) * renderer_.camera_view().focal_pixels / way.y;
    return (offset / glm::dvec2(shot_.size) + 0.5) * glm::dvec2(window_.size());
  }

  void show_outline(const glm::dvec3& centre) const {
    std::optional<glm::dvec2> last;
    for (const glm::dvec2 point : brush_.outline(centre)) {
      const auto next = cursor_at({point, renderer_.drawn_height(point).value_or(centre.z)});
      if (last && next) show_line(*last, *next);
      last = next;
    }
  }

  [[nodiscard]] std::string travel_name() const {
    return travel_names.at(static_cast<size_t>(controls_.travel()));
  }

  void report() {
    describe_shot(scene_, shot_, summary_);
    summary_.set("travel", travel_name());
    summary_.set("lod_factor", shot_.settings.lod_factor);
    summary_.set("frames", frames_);
    brush_.report();
    if (probe_.valid()) readings_.probe = probe_.get();
    if (const std::optional<Probe>& probe = readings_.probe) {
      summary_.set("cursor", std::vector{probe->place.x, probe->place.y, probe->place.z});
      if (!probe->feature.empty()) summary_.set("feature", probe->feature);
    }
  }

  const Scene& scene_;
  Summary& summary_;
  Shot shot_;
  Camera home_;
  Choices choices_;
  Readings readings_;
  int64_t frames_ = 0;
  Window window_;
  Renderer renderer_;
  Overlay overlay_;
  Controls controls_;
  BrushTool brush_;
  std::future<std::optional<Probe>> probe_;
};

}  // namespace
}  // namespace viewer

Summary view(const std::vector<Terrain>& terrains, const ViewerOptions& options,
             const RunOptions& run) {
  viewer::load_edit_files(terrains, options.edits, true);
  const viewer::Scene scene(terrains);
  Summary summary;
  viewer::Session(scene, options, summary).run(run);
  return summary;
}

}  // namespace talus
