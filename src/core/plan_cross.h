#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

namespace talus {

/// Twice the signed plan area between two vectors: positive if `b` lies to the left of `a`.
[[nodiscard]] inline double plan_cross(glm::dvec2 a, glm::dvec2 b) { return a.x * b.y - a.y * b.x; }

/// Twice the plan area that `point` makes with each side. These are its barycentric weights before
/// they are divided by their sum.
[[nodiscard]] inline glm::dvec3 side_areas(const std::array<glm::dvec3, 3>& t, glm::dvec2 point) {
  const glm::dvec2 a = glm::dvec2(t[0]) - point;
  const glm::dvec2 b = glm::dvec2(t[1]) - point;
  const glm::dvec2 c = glm::dvec2(t[2]) - point;
  return {plan_cross(b, c), plan_cross(c, a), plan_cross(a, b)};
}

/// NaN for a wall, which has no area.
[[nodiscard]] inline double weighted_height(const std::array<glm::dvec3, 3>& t,
                                            const glm::dvec3& areas) {
  return (areas.x * t[0].z + areas.y * t[1].z + areas.z * t[2].z) / (areas.x + areas.y + areas.z);
}

}  // namespace talus
