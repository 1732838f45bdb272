#include "export/cesium/cut_tile.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/globe.h"
#include "core/rounding.h"
#include "export/meshes/mesh_pyramid.h"

namespace talus {
namespace {

/// Where a tile lies in its ancestor, which is `across` such tiles wide.
struct TilePart {
  int across = 1;
  glm::ivec2 place{0};
};

/// The triangles near the part, in the u and v of the part's own tile, and metres. Those of the
/// ancestor's vertices are whole numbers there, so only the cuts need rounding.
TerrainMesh mesh_near(const MeshTile& coarser, const TilePart& part) {
  const glm::dvec2 first = glm::dvec2(part.place) * -double{tile_span};
  const double step = (double{coarser.highest} - coarser.lowest) / tile_span;
  TerrainMesh mesh;
  for (size_t i = 0; i < coarser.vertex_count(); ++i) {
    mesh.positions.emplace_back(
        first + glm::dvec2(coarser.u[i], coarser.v[i]) * static_cast<double>(part.across),
        coarser.lowest + step * coarser.h[i]);
  }
  for (const OctNormal normal : coarser.normals) mesh.normals.emplace_back(decode_normal(normal));
  const Box2 own{{0, 0}, {tile_span, tile_span}};
  for (size_t i = 0; i < coarser.indices.size(); i += 3) {
    const uint32_t* corners = &coarser.indices[i];
    Box2 bounds;
    for (int corner = 0; corner < 3; ++corner)
      bounds.add(glm::dvec2(mesh.positions[corners[corner]]));
    if (!bounds.intersection(own).empty())
      mesh.indices.insert(mesh.indices.end(), corners, corners + 3);
  }
  return mesh;
}

std::vector<uint8_t> water_mask_of(const std::vector<uint8_t>& coarser, const TilePart& part) {
  constexpr int64_t side = 256;
  if (std::ssize(coarser) != side * side) return coarser;
  // Rows run from the north.
  const glm::i64vec2 first = glm::i64vec2(part.place.x, part.across - 1 - part.place.y) * side;
  std::vector<uint8_t> mask;
  for (int64_t y = first.y; y < first.y + side; ++y) {
    for (int64_t x = first.x; x < first.x + side; ++x)
      mask.push_back(coarser[y / part.across * side + x / part.across]);
  }
  if (std::ranges::count(mask, mask.front()) == std::ssize(mask)) mask.resize(1);
  return mask;
}

}  // namespace

MeshTile cut_globe_tile(const MeshTile& coarser, int level, TileKey key) {
  const int across = 1 << (key.level - level);
  const TilePart part{across, {key.x % across, key.y % across}};
  const TerrainMesh mesh = clip_mesh(mesh_near(coarser, part), {{0, 0}, {tile_span, tile_span}});

  MeshTile tile;
  tile.water_mask = water_mask_of(coarser.water_mask, part);
  Box3 bounds;
  for (const glm::dvec3& position : mesh.positions) bounds.add(position);
  if (!mesh.positions.empty()) {
    tile.lowest = float_below(bounds.low.z);
    tile.highest = float_above(bounds.high.z);
  }
  const double range = double{tile.highest} - tile.lowest;
  const auto code = [](double value) { return static_cast<uint16_t>(std::lround(value)); };

  // Cuts that round to one place become one vertex.
  std::unordered_map<uint32_t, uint32_t> numbers;
  const auto vertex = [&](uint32_t i) {
    const glm::dvec3& at = mesh.positions[i];
    const auto [entry, is_new] = numbers.try_emplace(uint32_t{code(at.x)} << 16 | code(at.y),
                                                     static_cast<uint32_t>(tile.vertex_count()));
    if (!is_new) return entry->second;
    tile.u.push_back(code(at.x));
    tile.v.push_back(code(at.y));
    tile.h.push_back(range > 0 ? code((at.z - tile.lowest) / range * tile_span) : 0);
    if (!mesh.normals.empty()) {
      const glm::dvec3 normal(mesh.normals[i]);
      tile.normals.push_back(normal == glm::dvec3(0) ? OctNormal() : encode_normal(normal));
    }
    return entry->second;
  };
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const uint32_t a = vertex(mesh.indices[i]);
    const uint32_t b = vertex(mesh.indices[i + 1]);
    const uint32_t c = vertex(mesh.indices[i + 2]);
    if (a != b && b != c && c != a) tile.indices.insert(tile.indices.end(), {a, b, c});
  }
  order_vertices(tile);
  set_globe_header(tile, tile_box(globe::root(), key));
  return tile;
}

}  // namespace talus
