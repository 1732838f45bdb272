#pragma once

#include "geometry/mesh/editable_mesh.h"

namespace talus {

/// Simplifies a mesh by moving vertices onto their nearest neighbours, wherever the faces then
/// deviate by at most `limit` steps. No two adjacent vertices move, nor any on the lines of
/// `borders`. The whole move is added to the deviation, so the bound is looser than
/// VertexRemover's. But it holds for any faces, walls included, and holes smaller than the limit
/// are closed.
void collapse_short_edges(EditableMesh& mesh, const LatticeRect& borders, float limit);

}  // namespace talus
