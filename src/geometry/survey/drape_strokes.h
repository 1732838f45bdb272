#pragma once

#include <span>
#include <vector>

#include "geometry/survey/survey_mesh.h"
#include "geometry/survey/survey_sketch.h"

namespace talus {

/// Lays strokes without heights on the ground, with a vertex wherever it bends under them, and
/// appends the parts to `draped`.
void drape_strokes(const SurveyMesh& ground, std::span<const SurveyStroke> strokes,
                   std::vector<SurveyStroke>& draped);

}  // namespace talus
