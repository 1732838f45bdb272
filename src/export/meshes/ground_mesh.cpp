#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "export/meshes/mesh_pyramid.h"

namespace talus {
namespace {

/// Keeps what lies at `line` on `axis` or beyond it in the direction of `sign`.
TerrainMesh clip_to_side(const TerrainMesh& mesh, int axis, double line, double sign,
                         bool with_walls_on_line = false) {
  TerrainMesh kept;
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> made;
  const auto depth = [&](uint32_t i) { return (mesh.positions[i][axis] - line) * sign; };
  // The vertex `inner` itself when both are the same, else where their edge meets the line.
  const auto vertex = [&](uint32_t inner, uint32_t outer) {
    const auto [place, is_new] = made.try_emplace({inner, outer});
    if (!is_new) return place->second;
    place->second = kept.copy_vertex(mesh, inner);
    if (inner == outer) return place->second;
    const double share = depth(inner) / (depth(inner) - depth(outer));
    kept.positions.back() = glm::mix(mesh.positions[inner], mesh.positions[outer], share);
    kept.positions.back()[axis] = line;
    if (!mesh.normals.empty()) {
      kept.normals.back() =
          glm::mix(mesh.normals[inner], mesh.normals[outer], static_cast<float>(share));
    }
    return place->second;
  };

  for (size_t first = 0; first < mesh.indices.size(); first += 3) {
    const uint32_t* corners = &mesh.indices[first];
    const auto [least, most] =
        std::minmax({depth(corners[0]), depth(corners[1]), depth(corners[2])});
    if (most <= 0 && !(with_walls_on_line && least == 0)) continue;
    std::array<uint32_t, 4> ring{};
    size_t count = 0;
    for (int i = 0; i < 3; ++i) {
      const uint32_t a = corners[i];
      const uint32_t b = corners[(i + 1) % 3];
      if (depth(a) >= 0) ring[count++] = vertex(a, a);
      if (depth(a) > 0 && depth(b) < 0) ring[count++] = vertex(a, b);
      if (depth(a) < 0 && depth(b) > 0) ring[count++] = vertex(b, a);
    }
    for (size_t i = 2; i < count; ++i)
      kept.indices.insert(kept.indices.end(), {ring[0], ring[i - 1], ring[i]});
  }
  return kept;
}

}  // namespace

uint32_t TerrainMesh::copy_vertex(const TerrainMesh& source, uint32_t from) {
  positions.push_back(source.positions[from]);
  if (!source.normals.empty()) normals.push_back(source.normals[from]);
  if (!source.materials.empty()) materials.push_back(source.materials[from]);
  return static_cast<uint32_t>(positions.size() - 1);
}

std::array<TerrainMesh, 4> quarters(const TerrainMesh& mesh, const glm::dvec2& centre) {
  const TerrainMesh west = clip_to_side(mesh, 0, centre.x, -1);
  const TerrainMesh east = clip_to_side(mesh, 0, centre.x, 1, true);
  return {clip_to_side(west, 1, centre.y, -1), clip_to_side(east, 1, centre.y, -1),
          clip_to_side(west, 1, centre.y, 1, true), clip_to_side(east, 1, centre.y, 1, true)};
}

TerrainMesh clip_mesh(const TerrainMesh& mesh, const Box2& box) {
  TerrainMesh kept = clip_to_side(mesh, 0, box.low.x, 1);
  kept = clip_to_side(kept, 0, box.high.x, -1);
  kept = clip_to_side(kept, 1, box.low.y, 1);
  return clip_to_side(kept, 1, box.high.y, -1);
}

void add_skirts(TerrainMesh& mesh, const Box2& box, double depth) {
  const glm::dvec2 tolerance = box.size() / (8.0 * tile_span);
  const auto sides_of = [&](uint32_t i) {
    const glm::dvec2 at(mesh.positions[i]);
    const glm::bvec2 low = glm::lessThan(at, box.low + tolerance);
    const glm::bvec2 high = glm::greaterThan(at, box.high - tolerance);
    return (low.x ? 1 : 0) | (low.y ? 2 : 0) | (high.x ? 4 : 0) | (high.y ? 8 : 0);
  };
  std::map<uint32_t, uint32_t> hems;
  const auto below = [&](uint32_t i) {
    const auto [place, is_new] = hems.try_emplace(i);
    if (is_new) {
      place->second = mesh.copy_vertex(mesh, i);
      mesh.positions.back().z -= depth;
    }
    return place->second;
  };
  const size_t corners = mesh.indices.size();
  for (size_t i = 0; i < corners; ++i) {
    const uint32_t a = mesh.indices[i];
    const uint32_t b = mesh.indices[i % 3 == 2 ? i - 2 : i + 1];
    if ((sides_of(a) & sides_of(b)) == 0) continue;
    mesh.indices.insert(mesh.indices.end(), {b, a, below(a), b, below(a), below(b)});
  }
}

}  // namespace talus
