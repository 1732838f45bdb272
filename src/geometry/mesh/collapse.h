#pragma once

#include "geometry/mesh/editable_mesh.h"

namespace talus {

/// Moves vertices onto their nearest neighbours, no two side by side, where the faces then deviate
/// by at most `limit` steps. Vertices on the lines of `borders` stay.
///
/// The whole move is added to the deviation, so the bound is looser than VertexRemover's. But it
/// holds for any faces, walls included, and it closes holes that are smaller than the limit.
void collapse_short_edges(EditableMesh& mesh, const LatticeRect& borders, float limit);

}  // namespace talus
