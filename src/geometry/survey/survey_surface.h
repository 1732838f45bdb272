#pragma once

#include <cstdint>
#include <glm/vec3.hpp>
#include <optional>
#include <vector>

#include "talus/core/summary.h"

namespace talus {

enum class LineRole : uint8_t {
  /// The ground follows it exactly, and may bend there.
  breakline,
  /// The same, but it is level and the ground between such lines has to be inferred.
  contour,
  /// A closed line, outside all of which there is no ground.
  boundary,
  /// A closed line, inside which there is no ground.
  hole,
};

[[nodiscard]] constexpr bool is_outline_role(std::optional<LineRole> role) {
  return role == LineRole::boundary || role == LineRole::hole;
}

struct SurveyLine {
  LineRole role = LineRole::breakline;
  /// A height of NaN is taken from the ground that the rest of the survey gives.
  std::vector<glm::dvec3> points;
  /// Whether the last point is joined to the first. Boundaries and holes always are.
  bool is_closed = false;
};

/// In metres, with x east and y north.
struct Survey {
  std::vector<glm::dvec3> points;
  std::vector<SurveyLine> lines;
};

struct SurveySurface {
  /// Whole millimetres in plan.
  std::vector<glm::dvec3> positions;
  /// Counter-clockwise. Empty if the survey covers no area.
  std::vector<glm::uvec3> triangles;
};

/// The ground that a survey describes: a constrained Delaunay triangulation, with vertices added
/// between contours. It does not depend on the order of the points or the lines. Conflicts are
/// counted in `summary`. Throws an Error, with no file name, past its limits.
[[nodiscard]] SurveySurface survey_surface(const Survey& survey, Summary& summary);

}  // namespace talus
