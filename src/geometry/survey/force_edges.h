#pragma once

#include <span>

#include "geometry/survey/survey_mesh.h"

namespace talus {

/// Makes each piece an edge of a Delaunay triangulation, which becomes the constrained one.
void force_edges(SurveyMesh& mesh, std::span<const SurveyPiece> pieces);

}  // namespace talus
