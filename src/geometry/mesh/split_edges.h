#pragma once

#include <functional>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {

struct EdgeSplitter {
  /// Is given an edge's ends and its middle. It must refuse edges that are only a few steps long.
  std::function<bool(glm::ivec2 from, glm::ivec2 to, glm::ivec2 middle)> wants;
  std::function<int(glm::ivec2 point)> height_at;
};

/// Halves edges, and the edges that this makes, for as long as `splitter` wants it. A face's
/// longest edge is halved before any other, so no slivers arise, and the result does not depend on
/// the faces' order. See Rivara, "Algorithms for refining triangular grids suitable for adaptive
/// and multigrid techniques" (1984). There must be no walls.
void split_edges(LatticeMesh& mesh, const EdgeSplitter& splitter);

}  // namespace talus
