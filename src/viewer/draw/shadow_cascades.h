#pragma once

#include <array>

#include "viewer/draw/frame.h"
#include "viewer/scene/scene.h"

namespace talus::viewer {

/// One square shadow map, which serves the picture out to `reach` metres from the eye.
struct Cascade {
  glm::dmat4 clip_from_position{1};
  double reach = 0;
  double texel = 0;
};

struct CascadeInputs {
  glm::dvec3 eye{0};
  glm::dvec3 forward{0};
  /// Radians from the picture's centre to its corner.
  double half_angle = 0;
  /// The way to the sun.
  glm::dvec3 sun{0};
  /// About how far off the nearest ground is.
  double clearance = 0;
  /// Texels along a map's side.
  int side = 0;
};

/// Divides the distances in sight among the maps in equal ratios. A map's size changes in steps and
/// it moves by whole texels, so shadows keep still as the camera moves.
[[nodiscard]] std::array<Cascade, shadow_cascades> fit_cascades(const Scene& scene,
                                                                const CascadeInputs& inputs);

/// `view` with its sides moved out to hold whatever lies within `reach` metres of it, sunward.
[[nodiscard]] View with_shadow_casters(View view, const glm::dvec3& sun, double reach);

}  // namespace talus::viewer
