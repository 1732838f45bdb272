#pragma once

#include <cmath>
#include <cstdint>
#include <glm/vec2.hpp>
#include <vector>

#include "geometry/survey/survey_mesh.h"

namespace talus {

/// Where a vertex's height comes from.
enum class SurveyVertex : uint8_t { point, contour_end, contour, breakline, added };

[[nodiscard]] inline bool is_on_contour(SurveyVertex kind) {
  return kind == SurveyVertex::contour || kind == SurveyVertex::contour_end;
}

/// Heights are in millimetres.
[[nodiscard]] inline bool is_same_level(double a, double b) { return std::abs(a - b) < 2; }

/// What the contours of a plain triangulation say at each vertex.
struct ContourReadings {
  std::vector<SurveyVertex> kinds;
  /// Known on contours and at points.
  std::vector<glm::dvec2> gradients;
  /// On a contour, the height to the next, or infinity if the survey has only one level.
  std::vector<float> intervals;
};

/// Also joins the ends of a contour across a gap, such as one left for its label.
[[nodiscard]] ContourReadings read_contours(SurveyMesh& mesh);

}  // namespace talus
