#include "viewer/scene/scene.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "core/fail.h"
#include "store/tile_store.h"

namespace talus::viewer {

glm::dvec3 direction_of(double heading, double pitch) {
  return {std::sin(heading) * std::cos(pitch), std::cos(heading) * std::cos(pitch),
          std::sin(pitch)};
}

Scene::Scene(std::vector<Terrain> terrains) : terrains_(std::move(terrains)) {
  if (terrains_.empty()) fail("there is no terrain to draw");
  for (const Terrain& terrain : terrains_) {
    if (terrain.table().frame != terrains_[0].table().frame) {
      fail("globe and local terrains cannot be drawn together. Cook them with the same --frame.");
    }
    bounds_.add(terrain.bounds());
  }
  if (bounds_.empty() || !std::isfinite(glm::length(bounds_.size()))) {
    fail("the terrain has no ground to draw");
  }
}

bool Scene::may_wait_for_tiles() const {
  return std::ranges::any_of(terrains_, [](const Terrain& terrain) {
    return terrain.store() && terrain.store()->path().empty();
  });
}

glm::dvec2 Scene::unit_size() const {
  constexpr double step = 1e-3;
  const glm::dvec3 middle = bounds_.centre();
  if (!on_globe()) return {1, 1};
  return glm::dvec2(glm::distance(anchor(), to_world(middle + glm::dvec3(step, 0, 0))),
                    glm::distance(anchor(), to_world(middle + glm::dvec3(0, step, 0)))) /
         step;
}

double Scene::radius() const {
  // Parallels lengthen towards the equator.
  const glm::dvec2 unit(unit_size().y);
  return 0.5 * glm::length(bounds_.size() * glm::dvec3(unit, 1));
}

glm::dvec3 Scene::to_world(const glm::dvec3& place) const {
  return on_globe() ? to_ecef(place) : place;
}

glm::dvec3 Scene::to_place(const glm::dvec3& world) const {
  return on_globe() ? from_ecef(world) : world;
}

glm::dmat3 Scene::axes_at(const glm::dvec3& world) const {
  if (!on_globe()) return glm::dmat3(1);
  const glm::dvec2 angles = glm::radians(glm::dvec2(from_ecef(world)));
  const glm::dvec3 east(-std::sin(angles.x), std::cos(angles.x), 0);
  const glm::dvec3 up(std::cos(angles.y) * glm::dvec2(east.y, -east.x), std::sin(angles.y));
  return {east, glm::cross(up, east), up};
}

glm::dmat3 Scene::axes_of(const Camera& camera) const {
  const glm::dvec3 right(std::cos(camera.heading), -std::sin(camera.heading), 0);
  const glm::dvec3 forward = direction_of(camera.heading, camera.pitch);
  return axes_at(camera.eye) * glm::dmat3(right, forward, glm::cross(right, forward));
}

Camera Scene::camera_at(const CameraPose& pose) const {
  if (on_globe() && std::max(std::abs(pose.eye.y), std::abs(pose.look.y)) > 90) {
    fail("on the globe a camera is given as longitude, latitude and height, and {} is no latitude",
         std::abs(pose.eye.y) > 90 ? pose.eye.y : pose.look.y);
  }
  const glm::dvec3 eye = to_world(pose.eye);
  const glm::dvec3 way = (to_world(pose.look) - eye) * axes_at(eye);
  if (!(glm::length(way) > 0 && glm::length(way) + glm::length(eye) < 1e12)) {
    fail("a camera's eye and look must be two different places, within 1e12 m of the origin");
  }
  // Looking straight down, north is at the top.
  const double level = std::hypot(way.x, way.y);
  const double heading = level > 1e-6 * std::abs(way.z) ? std::atan2(way.x, way.y) : 0;
  return {eye, heading, std::atan2(way.z, level)};
}

std::optional<double> Scene::height(glm::dvec2 point) const {
  try {
    const Terrain* terrain = terrain_at(terrains_, point);
    return terrain != nullptr ? terrain->height(point) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Scene::report_doubts(Summary& summary) const {
  for (const Terrain& terrain : terrains_) {
    for (const std::string& warning : terrain.warnings()) summary.warn(warning);
    if (terrain.table().crs != terrains_[0].table().crs) {
      summary.warn(
          "the terrains differ in CRS, and each stands at its own coordinates. Make them with one "
          "--crs, or move them with --offset.");
    }
  }
}

}  // namespace talus::viewer
