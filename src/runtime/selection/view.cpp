#include "talus/runtime/view.h"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/matrix_access.hpp>

#include "core/fail.h"
#include "runtime/selection/checks.h"

namespace talus {

View View::perspective(const glm::dvec3& eye, const glm::dvec3& forward, const glm::dvec3& up,
                       double fov_y, glm::ivec2 viewport) {
  if (viewport.x < 1 || viewport.y < 1 || !(fov_y > 0 && fov_y < glm::radians(180.0))) {
    fail("a view needs a viewport of at least one pixel, and a field of view between 0 and pi.");
  }
  if (!(glm::length(glm::cross(forward, up)) > 0)) {
    fail("a view's `forward` and `up` must be different directions.");
  }
  const double aspect = static_cast<double>(viewport.x) / viewport.y;
  return from_matrix(
      eye, glm::perspective(fov_y, aspect, 1.0, 2.0) * glm::lookAt(glm::dvec3(0), forward, up),
      viewport.y);
}

View View::from_matrix(const glm::dvec3& eye, const glm::dmat4& view_projection,
                       int viewport_height) {
  const glm::dvec4 x = glm::row(view_projection, 0);
  const glm::dvec4 y = glm::row(view_projection, 1);
  const glm::dvec4 w = glm::row(view_projection, 3);
  return {.eye = eye,
          .planes = {w + x, w - x, w + y, w - y, glm::dvec4(0), glm::dvec4(0)},
          .focal_pixels = viewport_height * glm::length(glm::dvec3(y)) / 2};
}

bool View::sees(const Box3& box) const {
  const glm::dvec3 low = box.low - eye;
  const glm::dvec3 high = box.high - eye;
  for (const glm::dvec4& plane : planes) {
    const glm::dvec3 reach = glm::max(low * glm::dvec3(plane), high * glm::dvec3(plane));
    if (reach.x + reach.y + reach.z + plane.w < 0) return false;
  }
  return distance_to(box) <= far_distance;
}

bool View::sees(const glm::dvec3& centre, double radius) const {
  const glm::dvec4 from_eye(centre - eye, 1);
  return glm::distance(centre, eye) - radius <= far_distance &&
         std::ranges::all_of(planes, [&](const glm::dvec4& plane) {
           return glm::dot(plane, from_eye) >= -radius * glm::length(glm::dvec3(plane));
         });
}

double View::distance_to(const Box3& box) const {
  return glm::distance(glm::clamp(eye, box.low, box.high), eye);
}

void check_view(const View& view) {
  double sum = view.eye.x + view.eye.y + view.eye.z;
  for (const glm::dvec4& plane : view.planes) sum += plane.x + plane.y + plane.z + plane.w;
  if (!std::isfinite(sum)) fail("the view's eye and planes must be finite.");
  if (!(view.lod_factor >= 0 && view.focal_pixels > 0 && view.pixel_error > 0 &&
        view.far_distance >= 0 && std::isfinite(view.lod_factor))) {
    fail(
        "the view's lod_factor ({}) and far_distance ({}) must not be negative, and its "
        "focal_pixels ({}) and pixel_error ({}) must be above zero.",
        view.lod_factor, view.far_distance, view.focal_pixels, view.pixel_error);
  }
}

}  // namespace talus
