#pragma once

#include "geometry/mesh/editable_mesh.h"

/// Simplification with a true bound: see Deviation and Star. All distances are in steps.
namespace talus {

/// Simplifies the four sides of a cell each within its own limit, then drops the faces outside
/// the cell. The sides are the western, southern, eastern and northern one. The mesh must include
/// the faces on both sides of each border, so that the neighbouring cell simplifies that border to
/// the same line.
void thin_borders(EditableMesh& mesh, const LatticeRect& cell, std::vector<uint8_t> pinned,
                  const std::array<float, 4>& limits);

/// Removes what it can within `limit`. Vertices on the lines of `borders` stay, and no outline or
/// boundary between materials moves in plan.
void simplify_within(EditableMesh& mesh, const LatticeRect& borders, float limit);

struct CoarsenOptions {
  /// Vertices on these four lines stay.
  LatticeRect borders;
  /// No face deviates by more than this, unless it did before or `most_faces` requires it.
  float limit = 0;
  /// A mesh with no more faces than this keeps its error.
  size_t few_faces = 0;
  /// Outlines and walls may move, and small holes and parts may go, only as needed to get down to
  /// `most_faces`, or to half of the faces within `limit`. For the sake of that half they do not
  /// move in a mesh of `plain_faces`. These counts leave out two faces for each border vertex.
  size_t most_faces = 0;
  size_t plain_faces = 1000;
  /// Measures the result once more as a whole, which is slow, for a closer bound.
  bool tighten = false;
};

/// Removes about three quarters of the vertices inside sheets, with as little error as it finds,
/// and then as many others as the options ask.
void coarsen(EditableMesh& mesh, const CoarsenOptions& options);

}  // namespace talus
