#include "viewer/draw/shadow_cascades.h"

#include <algorithm>
#include <cmath>
#include <glm/ext/matrix_transform.hpp>

namespace talus::viewer {
namespace {

double rounded_up_in_steps(double length) {
  return std::exp2(std::ceil(4 * std::log2(length)) / 4);
}

Cascade cascade_to(double reach, const Scene& scene, const CascadeInputs& inputs) {
  // The smallest ball round the part of the view's cone that is within reach.
  const double cosine = std::cos(inputs.half_angle);
  const bool narrow = cosine * cosine > 0.5;
  const double ahead = narrow ? reach / (2 * cosine) : reach * cosine;
  double radius = narrow ? ahead : reach * std::sin(inputs.half_angle);
  glm::dvec3 centre = inputs.eye + ahead * inputs.forward;
  if (1.1 * scene.radius() < radius) {
    radius = 1.1 * scene.radius() + 1;
    centre = scene.anchor();
  }

  const glm::dvec3 aside =
      std::abs(inputs.sun.z) < 0.99 ? glm::dvec3(0, 0, 1) : glm::dvec3(1, 0, 0);
  const glm::dvec3 right = glm::normalize(glm::cross(aside, inputs.sun));
  const glm::dmat3 light_from_world =
      glm::transpose(glm::dmat3(right, glm::cross(inputs.sun, right), inputs.sun));
  const double texel = 2 * radius / (inputs.side - 8);
  const glm::dvec3 snapped =
      glm::round(light_from_world * (centre - scene.anchor()) / texel) * texel;
  const glm::dvec3 eye = light_from_world * (inputs.eye - scene.anchor()) - snapped;

  // Depth runs from 0 to 1 towards the sun. Casters beyond that are clamped to it, not clipped.
  glm::dmat4 clip = glm::translate(glm::dmat4(1), {0, 0, 0.5});
  clip = glm::scale(clip, glm::dvec3(2, 2, 1) / (texel * inputs.side));
  return {glm::translate(clip, eye) * glm::dmat4(light_from_world), reach, texel};
}

}  // namespace

std::array<Cascade, shadow_cascades> fit_cascades(const Scene& scene, const CascadeInputs& inputs) {
  const double nearest = std::max(inputs.clearance, 12.0);
  const double farthest = std::clamp(glm::distance(inputs.eye, scene.anchor()) + scene.radius(),
                                     2 * nearest, std::min(1500 * nearest, 2 * nearest + 50000));
  std::array<Cascade, shadow_cascades> cascades;
  for (int i = 0; i < shadow_cascades; ++i) {
    const double reach = nearest * std::pow(farthest / nearest, (i + 1.0) / shadow_cascades);
    cascades.at(i) = cascade_to(rounded_up_in_steps(reach), scene, inputs);
  }
  return cascades;
}

View with_shadow_casters(View view, const glm::dvec3& sun, double reach) {
  for (glm::dvec4& plane : view.planes) {
    plane.w += reach * std::max(-glm::dot(glm::dvec3(plane), sun), 0.0);
  }
  return view;
}

}  // namespace talus::viewer
