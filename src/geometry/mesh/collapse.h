#pragma once

#include "geometry/mesh/editable_mesh.h"

namespace talus {

/// Reducing goes on while there are more than `faces`, and no deviation would pass about `limit`.
struct FaceGoal {
  size_t faces = 0;
  float limit = 0;
};

/// Simplifies any faces, walls and folds included, for as long as one of the goals asks for it.
/// Vertices move onto their neighbours, so outlines move and small holes close, and a small part
/// is dropped if it lies near another. What changes the surface least goes first, from a deviation
/// of `least` steps upwards. Edges on the lines of `borders` stay, and no face turns over.
///
/// The choices rest on samples, but the deviations are then measured in full, and are true bounds.
void collapse_edges(EditableMesh& mesh, const LatticeRect& borders, float least,
                    std::span<const FaceGoal> goals);

}  // namespace talus
