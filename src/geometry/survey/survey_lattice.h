#pragma once

#include <vector>

#include "geometry/survey/keep_enclosed.h"
#include "geometry/survey/survey_sketch.h"
#include "geometry/survey/survey_surface.h"

namespace talus {

/// A survey on the lattice.
struct LaidSurvey {
  /// All that has heights.
  SurveySketch measured;
  /// The strokes that lack a height at either end.
  std::vector<SurveyStroke> unmeasured;
  /// Ring 0 is left for the outline.
  std::vector<SurveyRing> rings{SurveyRing::outline};
};

/// The whole millimetres round a survey.
class SurveyLattice {
 public:
  /// Throws an Error if the survey is too large, or has a coordinate that is no number.
  explicit SurveyLattice(const Survey& survey);

  [[nodiscard]] SurveyMark mark_of(const glm::dvec3& point) const;
  /// In metres.
  [[nodiscard]] glm::dvec3 point_of(const SurveyMark& mark) const;
  [[nodiscard]] LaidSurvey lay(const Survey& survey) const;

 private:
  void lay_line(const SurveyLine& line, LaidSurvey& laid) const;

  glm::dvec2 origin_{0};
};

/// Segment i of a line runs from its point i to the next, or back to the first.
[[nodiscard]] size_t survey_segment_count(const SurveyLine& line);

}  // namespace talus
