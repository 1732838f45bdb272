#include "viewer/window/controls.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>

#include "talus/core/error.h"
#include "viewer/scene/default_camera.h"

namespace talus::viewer {

glm::dvec3 Controls::point_ahead(const Camera& camera) const {
  try {
    const auto hit = ray_cast(scene_.terrains(), {camera.eye, scene_.axes_of(camera)[1]});
    return hit ? hit->position : scene_.anchor();
  } catch (const Error&) {
    return scene_.anchor();  // The streams report damaged tiles.
  }
}

void Controls::set_travel(Travel travel, Camera& camera) {
  travel_ = travel;
  pace_ = 1;
  if (travel == Travel::orbit) {
    pivot_ = point_ahead(camera);
    pivot_distance_ = glm::distance(pivot_, camera.eye);
    if (pivot_distance_ > 1e-3) {
      camera = scene_.camera_at({scene_.to_place(camera.eye), scene_.to_place(pivot_)});
    }
  } else if (travel == Travel::walk) {
    if (!ground_(scene_.to_place(camera.eye))) {
      // A survey along a road has no ground in its middle, and a walk cannot start in the air.
      glm::dvec3 start = scene_.to_place(point_ahead(camera));
      if (!scene_.height(start)) start = ground_near(scene_, start).value_or(start);
      camera.eye = scene_.to_world(start + glm::dvec3(0, 0, eye_height));
    }
    camera.pitch = 0;
  }
}

glm::dvec3 Controls::wished_step(const Camera& camera, const Input& input) const {
  const auto axis = [&](int more, int less) {
    return static_cast<double>(input.held[more]) - static_cast<double>(input.held[less]);
  };
  const glm::dmat3 axes =
      scene_.axes_of({camera.eye, camera.heading, travel_ == Travel::fly ? camera.pitch : 0});
  const glm::dvec3 step = axes[0] * (axis('D', 'A') + axis(GLFW_KEY_RIGHT, GLFW_KEY_LEFT)) +
                          axes[1] * (axis('W', 'S') + axis(GLFW_KEY_UP, GLFW_KEY_DOWN)) +
                          scene_.axes_at(camera.eye)[2] * axis('E', 'Q');
  return step / std::max(glm::length(step), 1.0) * (input.shift() ? 5 * pace_ : pace_);
}

void Controls::fly(Camera& camera, const glm::dvec3& step) const {
  // The speed grows with the height, so the ground seems to pass at the same rate at any altitude.
  const glm::dvec3 from = scene_.to_place(camera.eye);
  const double clearance = from.z - ground_(from).value_or(scene_.bounds().low.z);
  camera.eye += step * std::max(0.8 * std::abs(clearance), 8.0);
}

void Controls::walk(Camera& camera, const glm::dvec3& step) const {
  constexpr double metres_per_second = 3;
  // A step into a hole or off the edge is not taken.
  for (const glm::dvec3& eye : {camera.eye + step * metres_per_second, camera.eye}) {
    const glm::dvec2 point = scene_.to_place(eye);
    if (const std::optional<double> height = ground_(point)) {
      camera.eye = scene_.to_world({point, *height + eye_height});
      return;
    }
  }
}

void Controls::move(Camera& camera, const Input& input, double seconds) {
  constexpr double radians_per_pixel = 0.004;
  constexpr double straight_up = std::numbers::pi / 2;
  camera.heading += radians_per_pixel * input.drag.x;
  camera.pitch =
      std::clamp(camera.pitch - radians_per_pixel * input.drag.y, -straight_up, straight_up);
  const glm::dvec3 step = wished_step(camera, input) * seconds;
  const double wheel = std::pow(1.25, input.wheel);
  if (travel_ != Travel::orbit) pace_ = std::clamp(pace_ * wheel, 0.02, 50.0);

  if (travel_ == Travel::walk) {
    walk(camera, step);
    return;
  }
  if (travel_ == Travel::fly) {
    fly(camera, step);
  } else {
    pivot_distance_ = std::clamp(pivot_distance_ / wheel, 1.0, 1e8);
    pivot_ += 0.5 * pivot_distance_ * step;
    const glm::dvec3 forward = scene_.axes_of({pivot_, camera.heading, camera.pitch})[1];
    camera.eye = pivot_ - pivot_distance_ * forward;
  }
  const glm::dvec3 place = scene_.to_place(camera.eye);
  const std::optional<double> ground = ground_(place);
  if (ground && place.z < *ground + 0.5)
    camera.eye = scene_.to_world({place.x, place.y, *ground + 0.5});
}

}  // namespace talus::viewer
