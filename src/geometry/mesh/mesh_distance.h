#pragma once

#include "geometry/mesh/triangle_tree.h"

namespace talus {

/// Gives the faces of `mesh` deviations that are true bounds, however it was made of `before`. Each
/// point of `before` is matched with one of `mesh`, and each point of `mesh` with one of the same
/// material in `before`. Their distance in space is added to the old face's deviation.
///
/// The two number their vertices and faces alike, and `mesh` must have a face left. A deviation may
/// be overstated until it reaches `tolerance` steps, and beyond that by about a tenth.
void measure_deviations(EditableMesh& mesh, const EditableMesh& before,
                        const TriangleTree& before_tree, double tolerance);

/// Looks all over a new face for a point at which that would give more than `limit`. Returns the
/// deviation there, or 0. `face` is the number that it has in `before`. It may miss one that is
/// only a little beyond.
[[nodiscard]] double first_deviation_beyond(double limit, const SpaceTriangle& triangle,
                                            uint32_t face, const EditableMesh& before,
                                            const TriangleTree& before_tree);

}  // namespace talus
