#include "export/cesium/cut_tile.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/globe.h"
#include "export/cesium/cut_mesh.h"

namespace talus {
namespace {

/// The source's triangles near the part. Only the cuts will need rounding.
TerrainMesh mesh_near(const CutPart& part) {
  const MeshTile& coarser = *part.source.tile;
  TerrainMesh mesh;
  for (size_t i = 0; i < coarser.vertex_count(); ++i) mesh.positions.push_back(part.vertex(i));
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

std::vector<uint8_t> water_mask_of(const std::vector<uint8_t>& coarser, const CutPart& part) {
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

std::optional<MeshTile> cut_globe_tile(TileKey key, const FindCutSource& find) {
  const std::optional<CutSource> source = find(key);
  if (!source) return std::nullopt;
  const MeshTile& coarser = *source->tile;
  const CutPart part(*source, key);
  std::array<CutMesh::Rim, 4> rims;
  for (size_t i = 0; i < rims.size(); ++i) {
    CutBorder border = shared_border(key, all_sides[i], find);
    rims[i] = {std::move(border.points), border.source != source->key};
  }
  const CutMesh mesh(mesh_near(part), rims);

  MeshTile tile = mesh.rounded(!coarser.normals.empty());
  tile.water_mask = water_mask_of(coarser.water_mask, part);
  order_vertices(tile);
  set_globe_header(tile, tile_box(globe::root(), key));
  return tile;
}

double cut_rounding(const CutSource& source, int level) {
  const MeshTile& tile = *source.tile;
  const double across = std::ldexp(1.0, level - source.key.level);
  const double range = double{tile.highest} - tile.lowest;
  // A cut moves by half a step from one slope to another, and a rim straightens one step.
  constexpr double shift = 1;
  double steepest = 0;
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    std::array<glm::dvec3, 3> at{};
    Box2 bounds;
    for (size_t corner = 0; corner < 3; ++corner) {
      const uint32_t n = tile.indices[i + corner];
      at[corner] = {tile.u[n] * across, tile.v[n] * across, tile.h[n] * range / tile_span};
      bounds.add(glm::dvec2(at[corner]));
    }
    bounds = bounds.grown(2 * shift);
    const bool is_cut =
        glm::floor(bounds.low / double{tile_span}) != glm::floor(bounds.high / double{tile_span});
    const glm::dvec3 normal = glm::cross(at[1] - at[0], at[2] - at[0]);
    if (is_cut && normal.z != 0)
      steepest = std::max(steepest, std::hypot(normal.x, normal.y) / std::abs(normal.z));
  }
  // A neighbour's border may widen the range of heights.
  const double height_step = (range + 2 * globe::level_error(source.key.level)) / tile_span;
  return height_step / 2 + shift * steepest;
}

}  // namespace talus
