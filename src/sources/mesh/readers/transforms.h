#pragma once

#include <cmath>
#include <glm/mat4x4.hpp>
#include <numbers>

namespace talus {

[[nodiscard]] inline glm::dmat4 translation_by(const glm::dvec3& offset) {
  glm::dmat4 matrix(1);
  matrix[3] = glm::dvec4(offset, 1);
  return matrix;
}

[[nodiscard]] inline glm::dmat4 scaling_by(const glm::dvec3& factors) {
  glm::dmat4 matrix(1);
  for (int i = 0; i < 3; ++i) matrix[i][i] = factors[i];
  return matrix;
}

/// Counter-clockwise about axis 0, 1 or 2. Quarter turns are exact, so walls stay vertical.
[[nodiscard]] inline glm::dmat4 rotation_about(int axis, double degrees) {
  double cosine = std::cos(degrees * std::numbers::pi / 180);
  double sine = std::sin(degrees * std::numbers::pi / 180);
  if (std::fmod(degrees, 90) == 0) {
    cosine = std::round(cosine);
    sine = std::round(sine);
  }
  const int a = (axis + 1) % 3;
  const int b = (axis + 2) % 3;
  glm::dmat4 matrix(1);
  matrix[a][a] = matrix[b][b] = cosine;
  matrix[a][b] = sine;
  matrix[b][a] = -sine;
  return matrix;
}

[[nodiscard]] inline glm::dvec3 transformed_point(const glm::dmat4& matrix,
                                                  const glm::dvec3& point) {
  return matrix * glm::dvec4(point, 1);
}

}  // namespace talus
