#pragma once

#include <vector>

#include "geometry/survey/contour_lines.h"
#include "geometry/survey/survey_mesh.h"

namespace talus {

/// Adds a few rows of vertices between contours, and at least one in every flat bend. No line is
/// split. `kinds` grows with the vertices.
void refine_between_contours(SurveyMesh& mesh, std::vector<SurveyVertex>& kinds);

}  // namespace talus
