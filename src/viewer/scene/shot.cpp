#include "viewer/scene/shot.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/fail.h"
#include "viewer/scene/default_camera.h"

namespace talus::viewer {
namespace {

void require_between(const char* option, double value, double low, double high) {
  if (!(value >= low && value <= high)) {
    fail("{} must be from {} to {}, not {}", option, low, high, value);
  }
}

void check_options(const ViewerOptions& options) {
  if (std::min(options.size.x, options.size.y) < 1 ||
      std::max(options.size.x, options.size.y) > max_picture_side) {
    fail("--size is {}x{}, and each side must be from 1 to {} pixels", options.size.x,
         options.size.y, max_picture_side);
  }
  const DrawSettings& draw = options.draw;
  require_between("--lod-factor", draw.lod_factor, 0.1, 1e6);
  require_between("--detail", draw.detail, 0, 10);
  require_between("--fov", draw.fov, 1, 150);
  require_between("--visibility", draw.visibility.value_or(1), 1, 1e12);
  require_between("the sun's azimuth", draw.sun.value_or(glm::dvec2(0)).x, -360, 360);
  require_between("the sun's elevation", draw.sun.value_or(glm::dvec2(0)).y, -90, 90);
  require_between("--water-level", options.water_level.value_or(0), -1e9, 1e9);
  require_between("--wave-height", options.wave_height, 0, 20);
}

}  // namespace

Shot first_shot(const Scene& scene, const ViewerOptions& options) {
  check_options(options);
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
