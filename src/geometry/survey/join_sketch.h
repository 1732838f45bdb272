#pragma once

#include <optional>
#include <vector>

#include "geometry/survey/survey_mesh.h"
#include "geometry/survey/survey_sketch.h"

namespace talus {

/// Heights at one place that differ by more than this many millimetres are a conflict.
inline constexpr double survey_conflict = 100;

struct SurveyConflicts {
  int64_t repeated_points = 0;
  int64_t crossings = 0;
  int64_t places = 0;
  glm::ivec2 worst_place{0};
  double worst_difference = 0;
};

struct JoinedSketch {
  SurveyMesh mesh;
  /// The pieces of boundaries and holes.
  std::vector<SurveyPiece> ring_pieces;
  SurveyConflicts conflicts;
};

/// Where two segments cross, other than at an end of either, rounded to the lattice.
[[nodiscard]] std::optional<glm::ivec2> lattice_crossing(const SurveyStroke& one,
                                                         const SurveyStroke& other);

/// Splits the strokes where they meet marks or each other, gives each place one height, and
/// triangulates the convex hull. The result does not depend on the sketch's order.
[[nodiscard]] JoinedSketch join_sketch(SurveySketch sketch);

}  // namespace talus
