#include "viewer/scene/shot.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/fail.h"
#include "core/option_table.h"
#include "viewer/scene/default_camera.h"

namespace talus::viewer {
Shot first_shot(const Scene& scene, const ViewerOptions& options) {
  check_ranges(options);
  if (options.draw.sun && std::abs(options.draw.sun->y) > 90)
    fail("the sun's elevation must be from -90 to 90, not {}", options.draw.sun->y);
  Shot shot{.camera = scene.camera_at(options.camera ? *options.camera : default_camera(scene)),
            .settings = options.draw,
            .size = options.size};
  if (!shot.settings.sun) {
    const double azimuth = std::round(glm::degrees(shot.camera.heading)) - 90;
    shot.settings.sun = glm::dvec2(std::fmod(azimuth + 720, 360), 27);
  }
  if (!shot.settings.visibility) {
    shot.settings.visibility = std::round(std::clamp(6 * scene.radius(), 30000.0, 120000.0));
  }
  return shot;
}

void describe_shot(const Scene& scene, const Shot& shot, Summary& summary) {
  const auto place = [&](const glm::dvec3& world) {
    const glm::dvec3 at = scene.to_place(world);
    const int digits = scene.on_globe() ? 8 : 3;
    return fmt::format("{:.{}f},{:.{}f},{:.3f}", at.x, digits, at.y, digits, at.z);
  };
  summary.set("eye", place(shot.camera.eye));
  summary.set("look", place(shot.camera.eye + 1000.0 * scene.axes_of(shot.camera)[1]));
  const glm::dvec2 sun = shot.settings.sun.value_or(glm::dvec2(0));
  summary.set("sun", fmt::format("{:.0f},{:.0f}", sun.x, sun.y));
}

}  // namespace talus::viewer
