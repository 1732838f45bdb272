#pragma once

#include <array>
#include <glm/mat4x4.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>

#include "talus/core/box.h"

namespace talus {

/// A camera, in world metres with z up, or in ECEF on the globe. All of it may change every frame.
struct View {
  /// Detail follows the eye, even if the planes are another camera's.
  glm::dvec3 eye{0};
  /// A point p is visible if dot(plane, (p - eye, 1)) >= 0 for each plane. Zeros cull nothing.
  std::array<glm::dvec4, 6> planes{};
  /// Ground farther away than this is not drawn.
  double far_distance = std::numeric_limits<double>::infinity();

  /// For patches: a node splits when the eye is within this many node widths of it. The distance is
  /// increased where cracks would otherwise open, so even on flat ground the effective factor is at
  /// least about 2.2.
  double lod_factor = 2.5;

  /// Mesh tiles: the viewport's height in pixels over 2 tan(fov_y / 2).
  double focal_pixels = 935;
  /// For mesh tiles: a tile is detailed enough when max(error, edge / 10) covers at most this many
  /// pixels on screen.
  double pixel_error = 3;

  /// Looks along `forward`, with a vertical field of view in radians and a viewport in pixels.
  [[nodiscard]] static View perspective(const glm::dvec3& eye, const glm::dvec3& forward,
                                        const glm::dvec3& up, double fov_y, glm::ivec2 viewport);
  /// From a matrix that takes p - eye to clip space. Only its four sides cull, so any depth
  /// convention will do.
  [[nodiscard]] static View from_matrix(const glm::dvec3& eye, const glm::dmat4& view_projection,
                                        int viewport_height);

  /// These may answer true for what is just outside, but never false for what is inside.
  [[nodiscard]] bool sees(const Box3& box) const;
  [[nodiscard]] bool sees(const glm::dvec3& centre, double radius) const;
  /// From the eye to the nearest point of the box: zero inside it.
  [[nodiscard]] double distance_to(const Box3& box) const;
};

}  // namespace talus
