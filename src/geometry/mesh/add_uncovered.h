#pragma once

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

/// Adds to `upper` the parts of `lower` that it does not cover in plan. Both are on one lattice.
///
/// A face that is cut keeps its own corners, and rises or falls to meet the outline that cuts it.
/// The seam is left as T-junctions, for `repair` to close.
void add_uncovered(LatticeMesh& upper, const LatticeMesh& lower);

}  // namespace talus
