#include "export/maszyna/maszyna_tile.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "formats/quantized_mesh.h"

namespace talus {
namespace {

/// An edge of the ground on one side of a tile. Its ends are a place along that side, and a height.
struct RimEdge {
  uint32_t from = 0;
  uint32_t to = 0;
  glm::dvec2 first{0};
  glm::dvec2 last{0};
};

/// The edges of upward faces where `axis` is at `line`, in order along it.
std::vector<RimEdge> rim_edges(const TerrainMesh& mesh, int axis, double line) {
  const auto is_on_line = [&](uint32_t i) {
    return std::abs(mesh.positions[i][axis] - line) < 1e-6;
  };
  std::vector<RimEdge> edges;
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    const uint32_t* corners = &mesh.indices[i - i % 3];
    const uint32_t from = mesh.indices[i];
    const uint32_t to = corners[(i + 1) % 3];
    const uint32_t third = corners[(i + 2) % 3];
    if (!is_on_line(from) || !is_on_line(to) || is_on_line(third)) continue;
    const glm::dvec3& a = mesh.positions[from];
    const glm::dvec3& b = mesh.positions[to];
    if (glm::cross(b - a, mesh.positions[third] - a).z <= 0) continue;
    RimEdge edge{from, to, {a[1 - axis], a.z}, {b[1 - axis], b.z}};
    if (edge.first.x > edge.last.x) std::swap(edge.first, edge.last);
    if (edge.first.x < edge.last.x) edges.push_back(edge);
  }
  std::ranges::stable_sort(edges, {}, [](const RimEdge& edge) { return edge.first.x; });
  return edges;
}

double rise_over(const RimEdge& edge, double length) {
  return std::abs(edge.last.y - edge.first.y) *
         std::min(1.0, length / (edge.last.x - edge.first.x));
}

/// The most that the ground over edge `i` can change if its points move by `shift` along the side.
/// Beyond the side's `ends`, where the ground is not known, it is taken to be steep.
double change_from_shift(std::span<const RimEdge> edges, ptrdiff_t i, double shift,
                         glm::dvec2 ends) {
  double change = rise_over(edges[i], shift);
  for (const int way : {-1, 1}) {
    glm::dvec2 at = way > 0 ? edges[i].last : edges[i].first;
    double left = shift;
    for (ptrdiff_t j = i + way; j >= 0 && j < std::ssize(edges) && left > 0; j += way) {
      const RimEdge& next = edges[j];
      if (way > 0 && next.first.x > at.x + 1e-6) break;
      // An edge that does not join on is that of another layer, such as a bridge.
      if (glm::distance(way > 0 ? next.first : next.last, at) > 1e-6) continue;
      change += rise_over(next, left);
      left -= next.last.x - next.first.x;
      at = way > 0 ? next.last : next.first;
    }
    if (left > 0 && std::abs(at.x - (way > 0 ? ends.y : ends.x)) < 1e-6) change += shift;
  }
  return change;
}

/// Hangs a skirt from one side, down to wherever the coarsest tile there may have that border.
void hang_maszyna_skirt(TerrainMesh& mesh, const MaszynaTree& tree, TileKey key, int axis,
                        bool is_high) {
  const unsigned line = (axis == 0 ? key.x : key.y) + (is_high ? 1 : 0);
  if (line == 0 || line == 1U << key.level) return;
  const int coarsest = key.level - std::countr_zero(line);
  if (coarsest == tree.deepest()) return;

  const Box2 box = tree.pyramid().box(key);
  const std::vector<RimEdge> edges = rim_edges(mesh, axis, (is_high ? box.high : box.low)[axis]);
  std::map<uint32_t, double> depths;
  for (ptrdiff_t i = 0; i < std::ssize(edges); ++i) {
    const double depth =
        tree.height_step(coarsest) + change_from_shift(edges, i, tree.position_step(coarsest),
                                                       {box.low[1 - axis], box.high[1 - axis]});
    for (const uint32_t end : {edges[i].from, edges[i].to})
      depths[end] = std::max(depths[end], depth);
  }
  std::map<uint32_t, uint32_t> hems;
  for (const auto& [top, depth] : depths) {
    hems[top] = mesh.copy_vertex(mesh, top);
    mesh.positions.back().z -= depth;
  }
  for (const RimEdge& edge : edges) {
    mesh.indices.insert(mesh.indices.end(), {edge.to, edge.from, hems[edge.from], edge.to,
                                             hems[edge.from], hems[edge.to]});
  }
}

/// Two tiles may have cut the same point with different last digits, which must not round apart.
double without_noise(double metres) { return std::round(metres * 65536) / 65536; }

uint16_t maszyna_code(double steps) {
  return static_cast<uint16_t>(std::clamp<double>(std::floor(steps + 0.5), 0, tile_span));
}

void drop_collapsed_triangles(MeshTile& tile) {
  const auto same = [&tile](uint32_t a, uint32_t b) {
    return tile.u[a] == tile.u[b] && tile.v[a] == tile.v[b] && tile.h[a] == tile.h[b];
  };
  std::vector<uint32_t> kept;
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    const uint32_t* t = &tile.indices[i];
    if (!same(t[0], t[1]) && !same(t[1], t[2]) && !same(t[2], t[0]))
      kept.insert(kept.end(), t, t + 3);
  }
  // The reader refuses a tile with no triangle, and its parent would then never be refined.
  if (kept.empty()) {
    kept = {0, 1, 2};
    for (std::vector<uint16_t>* codes : {&tile.u, &tile.v, &tile.h, &tile.materials})
      codes->assign(3, codes->empty() ? uint16_t{0} : codes->front());
    tile.normals.resize(3);
  }
  tile.indices = std::move(kept);
}

/// `square` is in the simulator's x and z.
void set_maszyna_sphere(MeshTile& tile, const Box2& square) {
  Box3 bounds;
  for (const glm::dvec3& p : vertex_positions(tile, square)) bounds.add(glm::dvec3(p.x, p.z, p.y));
  tile.centre = tile.sphere_centre = bounds.centre();
  tile.sphere_radius = glm::length(bounds.size()) / 2;
}

}  // namespace

Bytes encode_maszyna_tile(const MaszynaTree& tree, const MaszynaTree::Tile& tile,
                          const glm::dvec2& origin) {
  TerrainMesh mesh = tile.mesh;
  double lowest = mesh.positions.empty() ? tree.pyramid().table().lowest : mesh.positions[0].z;
  for (const glm::dvec3& position : mesh.positions) lowest = std::min(lowest, position.z);
  for (const int axis : {0, 1}) {
    for (const bool is_high : {false, true})
      hang_maszyna_skirt(mesh, tree, tile.key, axis, is_high);
  }

  const Box2 box = tree.pyramid().box(tile.key);
  const double across = tree.position_step(tile.key.level);
  const double up = tree.height_step(tile.key.level);
  const double first_step = std::floor((lowest - tree.room_below()) / up);
  MeshTile coded{.lowest = static_cast<float>(first_step * up),
                 .highest = static_cast<float>((first_step + tile_span) * up)};
  for (const glm::dvec3& position : mesh.positions) {
    coded.u.push_back(maszyna_code(without_noise(position.x - box.low.x) / across));
    coded.v.push_back(maszyna_code(without_noise(box.high.y - position.y) / across));
    coded.h.push_back(maszyna_code(without_noise(position.z) / up - first_step));
  }
  // Both encodings fold about the upward axis, and differ only in the second byte's direction.
  for (const glm::vec3& n : mesh.normals)
    coded.normals.push_back(n == glm::vec3(0) ? OctNormal() : encode_normal({n.x, -n.y, n.z}));
  coded.materials = std::move(mesh.materials);
  coded.materials.resize(coded.vertex_count());
  coded.indices = std::move(mesh.indices);
  drop_collapsed_triangles(coded);
  order_vertices(coded);
  set_maszyna_sphere(coded, {{box.low.x - origin.x, origin.y - box.high.y},
                             {box.high.x - origin.x, origin.y - box.low.y}});
  return encode_mesh_tile(coded);
}

}  // namespace talus
