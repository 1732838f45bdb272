#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry/mesh/lattice_mesh.h"

/// Closing the gaps between faces. An edge is open if an odd number of faces have it.
namespace talus {

/// The vertices that have an open edge, in rising order.
[[nodiscard]] std::vector<uint32_t> open_vertices(const LatticeMesh& mesh);

struct VertexMove {
  uint32_t from = 0;
  uint32_t to = 0;
};

/// Finds the welds to make: each vertex of `open` joins the first vertex within `gap` that does not
/// itself move. Joins never chain, so no vertex moves farther than `gap`.
[[nodiscard]] std::vector<VertexMove> find_welds(const LatticeMesh& mesh,
                                                 std::span<const uint32_t> open, double gap);

/// Splits each open edge at those of `candidates` that lie within `gap` of it. Returns a vertex for
/// each split.
std::vector<uint32_t> close_t_junctions(LatticeMesh& mesh, std::span<const uint32_t> candidates,
                                        double gap);

/// Winds each wall as the ground and the undersides that share its edges. Returns the faces that
/// were turned.
std::vector<uint32_t> wind_walls(LatticeMesh& mesh);

}  // namespace talus
