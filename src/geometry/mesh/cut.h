#pragma once

#include <vector>

#include "geometry/mesh/editable_mesh.h"

namespace talus {

struct CutOptions {
  /// The side of a cell in steps. Grid lines lie at its multiples.
  int cell = 0;
  /// The ground that is kept. Its sides need not be grid lines.
  LatticeRect area;
  /// How far a mended face may have moved, in steps.
  float mended_slack = 0;
  /// No face starts with a larger deviation.
  float most_slack = 0;
  /// Packs a normal, and gives zero only for one that points down.
  uint16_t (*pack_normal)(const glm::dvec3&) = nullptr;
};

/// A cell's ground, with the faces beyond it that touch its sides.
struct CutCell {
  EditableMesh mesh;
  /// For each vertex, whether it belongs to a wall outside the cell.
  std::vector<uint8_t> pinned;
};

/// Cuts a mesh along a grid. Every new vertex is computed from the uncut face and then rounded, so
/// two cells get the same points and normals on the line between them. A wall that stands on a
/// line goes to the cell east or north of it.
class GridCutter {
 public:
  /// `block` is the rectangle of whole cells that will be asked for. `mesh` needs its normals, and
  /// must outlive this object.
  GridCutter(const LatticeMesh& mesh, const LatticeRect& block, const CutOptions& options);

  [[nodiscard]] CutCell cut(const LatticeRect& cell);

 private:
  const LatticeMesh& mesh_;
  LatticeRect block_;
  CutOptions options_;
  int columns_;
  /// For each cell, the faces that may meet it.
  std::vector<std::vector<uint32_t>> faces_;
  /// For each vertex of the mesh, its number in the cell that holds it strictly inside.
  std::vector<uint32_t> numbers_;
};

}  // namespace talus
