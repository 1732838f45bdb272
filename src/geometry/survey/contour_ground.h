#pragma once

#include "geometry/survey/survey_mesh.h"

namespace talus {

/// Adds vertices between a mesh's contours, if it has any, so that the ground carries their slope
/// into bends and over summits, and stays between their levels.
void shape_contour_ground(SurveyMesh& mesh);

}  // namespace talus
