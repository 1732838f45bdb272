#pragma once

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

/// How a face that is cut meets the outline that cuts it.
enum class Seam : bool {
  /// It keeps its own corners, and rises or falls to the outline.
  bent,
  /// It keeps its plane, and a wall closes the step.
  walled,
};

/// Adds to `upper` the parts of `lower` that it does not cover in plan. Both are on one lattice.
/// The seam is left as T-junctions, for `repair` to close.
void add_uncovered(LatticeMesh& upper, const LatticeMesh& lower, Seam seam = Seam::bent);

}  // namespace talus
