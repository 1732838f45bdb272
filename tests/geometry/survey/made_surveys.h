#pragma once

#include <cmath>
#include <glm/vec2.hpp>
#include <numbers>
#include <random>
#include <vector>

#include "core/plan_cross.h"
#include "geometry/survey/survey_surface.h"

namespace talus {

struct MadeGround {
  explicit MadeGround(const Survey& survey) : surface(survey_surface(survey, summary)) {}

  /// NaN where there is no ground.
  [[nodiscard]] double at(double x, double y) const {
    for (const glm::uvec3& t : surface.triangles) {
      glm::dvec3 weights;
      for (int i = 0; i < 3; ++i) {
        weights[i] = plan_cross(surface.positions[t[(i + 1) % 3]] - glm::dvec3(x, y, 0),
                                surface.positions[t[(i + 2) % 3]] - glm::dvec3(x, y, 0));
      }
      if (weights.x < -1e-9 || weights.y < -1e-9 || weights.z < -1e-9) continue;
      return (weights.x * surface.positions[t.x].z + weights.y * surface.positions[t.y].z +
              weights.z * surface.positions[t.z].z) /
             (weights.x + weights.y + weights.z);
    }
    return NAN;
  }

  [[nodiscard]] double area() const {
    double sum = 0;
    for (const glm::uvec3& t : surface.triangles) {
      const glm::dvec3 corner = surface.positions[t.x];
      sum += plan_cross(surface.positions[t.y] - corner, surface.positions[t.z] - corner) / 2;
    }
    return sum;
  }

  Summary summary;
  SurveySurface surface;
};

inline glm::dvec3 on_survey_ramp(double x, double y) { return {x, y, 500 + 0.1 * x + 0.05 * y}; }

inline std::vector<glm::dvec3> scattered_on_ramp(int count, glm::dvec2 corner, double side,
                                                 uint32_t seed = 1) {
  std::mt19937 random(seed);
  const auto draw = [&] { return side * static_cast<double>(random() % 10'000) / 10'000; };
  std::vector<glm::dvec3> points;
  for (int i = 0; i < count; ++i) {
    const double x = corner.x + draw();
    points.push_back(on_survey_ramp(x, corner.y + draw()));
  }
  return points;
}

/// From 0 to 100 each way.
template <class Height>
std::vector<glm::dvec3> survey_grid(int step, const Height& height) {
  std::vector<glm::dvec3> points;
  for (int x = 0; x <= 100; x += step) {
    for (int y = 0; y <= 100; y += step) points.emplace_back(x, y, height(x, y));
  }
  return points;
}

inline SurveyLine survey_square(LineRole role, double low, double high, double z = NAN) {
  return {role, {{low, low, z}, {high, low, z}, {high, high, z}, {low, high, z}}, true};
}

inline SurveyLine contour_circle(double radius, double level, glm::dvec2 centre = {0, 0}) {
  SurveyLine line{LineRole::contour, {}, true};
  for (int i = 0; i < 40; ++i) {
    const double angle = i * std::numbers::pi / 20;
    line.points.emplace_back(centre + radius * glm::dvec2(std::cos(angle), std::sin(angle)), level);
  }
  return line;
}

}  // namespace talus
