#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "runtime/streaming/buffers.h"
#include "runtime/terrain/terrain_data.h"
#include "store/tile_store.h"

namespace talus {
namespace {

/// A tile in the terrain's own coordinates, on its way to buffers.
struct OwnMesh {
  std::vector<glm::dvec3> positions;
  std::vector<glm::dvec3> normals;
  std::vector<uint16_t> materials;
  std::vector<uint32_t> indices;

  /// Its material is that of `like`, a vertex of `source`.
  uint32_t add(glm::dvec3 position, glm::dvec3 normal, const OwnMesh& source, uint32_t like) {
    positions.push_back(position);
    normals.push_back(normal);
    if (!source.materials.empty()) materials.push_back(uint16_t{source.materials[like]});
    return static_cast<uint32_t>(positions.size() - 1);
  }
};

OwnMesh own_mesh(const MeshTile& tile, const Box2& box, Frame frame) {
  OwnMesh mesh{vertex_positions(tile, box), {}, tile.materials, tile.indices};
  for (const OctNormal normal : vertex_normals(tile, box, frame)) {
    mesh.normals.push_back(decode_normal(normal));
  }
  return mesh;
}

OwnMesh cut_to(const OwnMesh& whole, const Box2& box) {
  OwnMesh part;
  for (size_t i = 0; i < whole.indices.size(); i += 3) {
    const uint32_t* t = &whole.indices[i];
    const glm::dvec3& a = whole.positions[t[0]];
    const glm::dvec3& b = whole.positions[t[1]];
    const glm::dvec3& c = whole.positions[t[2]];
    const double area = plan_cross(b - a, c - a);
    if (area == 0) continue;
    ConvexPiece piece(a, b, c);
    piece.keep_within(box);
    if (piece.size() < 3) continue;
    const auto first = static_cast<uint32_t>(part.positions.size());
    for (const glm::dvec3& p : piece) {
      const glm::dvec3 normal = plan_cross(b - p, c - p) / area * whole.normals[t[0]] +
                                plan_cross(c - p, a - p) / area * whole.normals[t[1]] +
                                plan_cross(a - p, b - p) / area * whole.normals[t[2]];
      const uint32_t last = part.add(p, normal, whole, t[0]);
      if (last >= first + 2) part.indices.insert(part.indices.end(), {first, last - 1, last});
    }
  }
  return part;
}

void add_skirts(OwnMesh& mesh, const Box2& box, double depth) {
  const double slack = 1e-7 * box.size().x;
  const auto sides = [&](uint32_t vertex) {
    const glm::dvec2 p(mesh.positions[vertex]);
    return (p.x <= box.low.x + slack ? 1 : 0) | (p.y <= box.low.y + slack ? 2 : 0) |
           (p.x >= box.high.x - slack ? 4 : 0) | (p.y >= box.high.y - slack ? 8 : 0);
  };
  std::vector<uint32_t> lowered(mesh.positions.size(), 0);
  const auto below = [&](uint32_t vertex) {
    if (lowered[vertex] == 0) {
      lowered[vertex] = mesh.add(mesh.positions[vertex] - glm::dvec3(0, 0, depth),
                                 mesh.normals[vertex], mesh, vertex);
    }
    return lowered[vertex];
  };
  const size_t surface = mesh.indices.size();
  for (size_t i = 0; i < surface; ++i) {
    const uint32_t a = mesh.indices[i];
    const uint32_t b = mesh.indices[i % 3 == 2 ? i - 2 : i + 1];
    if ((sides(a) & sides(b)) == 0) continue;
    mesh.indices.insert(mesh.indices.end(), {a, below(a), b, b, below(a), below(b)});
  }
}

/// As deep as Cesium's on the globe.
double skirt_depth(const TileTree& tree, const TileEntry& entry) {
  if (!tree.on_globe()) return 1e-4 * tree.box(entry.key).size().x;
  return 5 * std::max<double>(globe::level_error(entry.key.level), entry.error);
}

glm::dvec3 placed_normal(const Placement& placement, bool on_globe, const glm::dvec3& position,
                         const glm::dvec3& normal) {
  if (!on_globe || placement.scale.z == 1) return glm::normalize(normal / placement.scale);
  const glm::dmat3 axes = globe::east_north_up(LonLat(position));
  return axes * glm::normalize((normal * axes) / placement.scale);
}

/// `whole` is left with the tile that was read.
MeshBuffers mesh_buffers(const Terrain& terrain, TileKey key, const BufferOptions& options,
                         MeshTile& whole) {
  const TileTree& tree = terrain.data().need_mesh().tree();
  int node = tree.find(key);
  if (node == TileTree::none && tree.on_globe() && key.level > 0) node = tree.find(key.parent());
  if (node == TileTree::none) {
    fail("{}: there is no mesh tile {}.", terrain.data().name, to_string(key));
  }
  const TileEntry& entry = tree.index()[node];
  whole = terrain.store()->read_mesh(entry.key);
  OwnMesh mesh = own_mesh(whole, tree.box(entry.key), terrain.table().frame);
  if (entry.key != key) mesh = cut_to(mesh, tree.box(key));

  MeshBuffers buffers{.key = key, .surface_indices = mesh.indices.size()};
  add_skirts(mesh, tree.box(key), skirt_depth(tree, entry));
  const auto in_world = [&](const glm::dvec3& own) {
    const glm::dvec3 placed = terrain.placement().to_world(own);
    return with_axes(options, tree.on_globe() ? globe::to_ecef(Geodetic(placed)) : placed);
  };
  buffers.origin = in_world({tree.box(key).centre(), (entry.lowest + entry.highest) / 2});
  buffers.positions.reserve(mesh.positions.size());
  buffers.normals.reserve(mesh.positions.size());
  for (size_t i = 0; i < mesh.positions.size(); ++i) {
    buffers.positions.emplace_back(in_world(mesh.positions[i]) - buffers.origin);
    buffers.normals.emplace_back(with_axes(
        options,
        placed_normal(terrain.placement(), tree.on_globe(), mesh.positions[i], mesh.normals[i])));
  }
  // Copies, which have no spare capacity to count.
  buffers.materials = mesh.materials;
  buffers.indices = mesh.indices;
  return buffers;
}

}  // namespace

uint64_t MeshBuffers::bytes() const {
  return (positions.size() + normals.size()) * sizeof(glm::vec3) +
         materials.size() * sizeof(uint16_t) + indices.size() * sizeof(uint32_t);
}

HeldMesh load_mesh(const Terrain& terrain, TileKey key, const BufferOptions& options) {
  MeshTile tile;
  HeldMesh held{mesh_buffers(terrain, key, options, tile), std::nullopt};
  const TileTree& tree = terrain.data().mesh->tree();
  if (tree.find(key) != TileTree::none)
    held.grid.emplace(tile, tree.box(key), terrain.table().frame);
  return held;
}

MeshBuffers read_mesh_buffers(const Terrain& terrain, TileKey key, const BufferOptions& options) {
  MeshTile tile;
  return mesh_buffers(terrain, key, options, tile);
}

}  // namespace talus
