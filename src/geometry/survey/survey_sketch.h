#pragma once

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <vector>

#include "geometry/survey/survey_mesh.h"

namespace talus {

/// A place on the lattice, with its height in millimetres or NaN.
struct SurveyMark {
  glm::ivec2 place{0};
  double height = 0;
};

/// A segment of a line, which may cross others.
struct SurveyStroke {
  SurveyMark from;
  SurveyMark to;
  SurveyEdge kind = SurveyEdge::breakline;
  uint32_t ring = no_index;

  /// The height of the point of the stroke that is nearest to `place`.
  [[nodiscard]] double height_near(glm::ivec2 place) const {
    if (place == to.place) return to.height;
    const glm::dvec2 along = to.place - from.place;
    const double share = glm::dot(glm::dvec2(place - from.place), along) / glm::dot(along, along);
    return from.height + (to.height - from.height) * std::clamp(share, 0.0, 1.0);
  }
};

/// Points and segments on the lattice, before they are joined up.
struct SurveySketch {
  std::vector<SurveyMark> marks;
  /// None has a length of zero.
  std::vector<SurveyStroke> strokes;
  /// Set where the marks are a finished surface, whose heights no line may change.
  bool marks_are_final = false;
};

}  // namespace talus
