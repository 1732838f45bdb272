#include "geometry/polygon/triangulate.h"

#include "core/fail.h"
#include "geometry/polygon/lattice_frame.h"
#include "geometry/polygon/repair.h"

namespace talus {
namespace {

// Drops the vertices that no triangle uses.
Triangulation used_part(std::span<const glm::dvec2> positions, std::span<const uint32_t> indices) {
  Triangulation result;
  std::vector<uint32_t> renumbered(positions.size(), UINT32_MAX);
  result.indices.reserve(indices.size());
  for (const uint32_t index : indices) {
    if (renumbered[index] == UINT32_MAX) {
      renumbered[index] = static_cast<uint32_t>(result.vertices.size());
      result.vertices.push_back(positions[index]);
    }
    result.indices.push_back(renumbered[index]);
  }
  return result;
}

std::vector<glm::dvec2> given_positions(const Sweep& sweep, std::span<const Polygon> polygons) {
  std::vector<glm::dvec2> positions(sweep.vertices().size());
  size_t next = 0;
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon.rings) {
      for (const glm::dvec2& point : ring) positions[sweep.vertex_of_point()[next++]] = point;
    }
  }
  return positions;
}

// Points that are collinear as given need not be so on the lattice, and leave a flat triangle.
void drop_flat_triangles(std::span<const glm::dvec2> positions, std::vector<uint32_t>& indices) {
  size_t kept = 0;
  for (size_t i = 0; i < indices.size(); i += 3) {
    const glm::dvec2 u = positions[indices[i + 1]] - positions[indices[i]];
    const glm::dvec2 v = positions[indices[i + 2]] - positions[indices[i]];
    if (u.x * v.y <= u.y * v.x) continue;
    for (size_t corner = 0; corner < 3; ++corner) indices[kept++] = indices[i + corner];
  }
  indices.resize(kept);
}

}  // namespace

Triangulation triangulate(std::span<const Polygon> polygons) {
  const LatticeFrame frame(polygons);
  LatticeRings rings;
  frame.round(polygons, rings);
  Sweep sweep;
  std::vector<glm::dvec2> positions;
  if (sweep.run(rings)) {
    positions = given_positions(sweep, polygons);
  } else {
    std::vector<Polygon> usable(polygons.begin(), polygons.end());
    for (Polygon& polygon : usable) {
      std::erase_if(polygon.rings, [](const Ring& ring) { return ring.size() < 3; });
    }
    frame.round(repair_polygons(usable), rings);
    if (!sweep.run(rings) && !sweep.run(untangle_rings(rings))) {
      fail("a polygon cannot be triangulated, even after repair");
    }
    for (const glm::ivec2 point : sweep.vertices()) positions.push_back(frame.position(point));
  }
  std::vector<uint32_t> indices(sweep.indices().begin(), sweep.indices().end());
  drop_flat_triangles(positions, indices);
  return used_part(positions, indices);
}

}  // namespace talus
