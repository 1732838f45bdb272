#pragma once

#include <cstdint>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

enum class Facing : uint8_t { up, down, wall, no_area };

/// Which way a triangle faces. Ask before rounding it to a lattice, which can turn a sliver over.
[[nodiscard]] Facing facing_of(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c);

/// The widest gap that is closed, in steps. Rounding alone can part a vertex from its edge by 1.73.
[[nodiscard]] double gap_in_steps(double weld, double steps_per_metre);

struct RepairOptions {
  /// As gap_in_steps gives it.
  double gap = 1.75;
  /// Faces that do not meet this rectangle are dropped at the end.
  LatticeRect keep;
  /// Only repairs that lie in this rectangle are counted.
  LatticeRect count;
  /// Where a face is repeated, the lowest material number is kept. This material is kept only if
  /// there is no other. An underside gives way to ground, whatever their materials.
  int unnamed_material = -1;
};

struct RepairCounts {
  /// The distinct positions before any gap was closed.
  int64_t positions = 0;
  int64_t gaps = 0;
  int64_t duplicates = 0;
  int64_t without_area = 0;
  int64_t t_junctions = 0;
  int64_t walls = 0;
  int64_t walls_turned = 0;
  int64_t undersides = 0;
};

/// How far from a face's edges other faces can affect its repair, in steps.
[[nodiscard]] inline int repair_reach(double gap) { return static_cast<int>(6 * gap) + 3; }

/// Welds faces that are already turned up, drops repeats and faces without area, closes gaps and
/// T-junctions, winds walls as the ground beside them, and sets the normals.
///
/// The result does not depend on the order of vertices or faces. That for a face depends only on
/// the faces within `repair_reach` of its edges, so overlapping parts of a mesh agree.
RepairCounts repair(LatticeMesh& mesh, const RepairOptions& options);

}  // namespace talus
