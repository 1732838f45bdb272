#pragma once

#include "geometry/survey/survey_mesh.h"

namespace talus {

/// Removes from the outside of a triangulated hull its bays, the gaps between separate sites, and
/// steep slivers. Every vertex and every line keeps a triangle.
void peel_outline(SurveyMesh& mesh);

}  // namespace talus
