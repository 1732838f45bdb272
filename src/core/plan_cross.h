#pragma once

#include <glm/vec2.hpp>

namespace talus {

/// Twice the signed plan area between two vectors: positive if `b` lies to the left of `a`.
[[nodiscard]] inline double plan_cross(glm::dvec2 a, glm::dvec2 b) { return a.x * b.y - a.y * b.x; }

}  // namespace talus
