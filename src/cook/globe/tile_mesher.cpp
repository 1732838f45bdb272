#include "cook/globe/tile_mesher.h"

#include <algorithm>

#include "cook/globe/level_settings.h"
#include "core/rounding.h"
#include "formats/quantized_mesh.h"
#include "store/levels.h"

namespace talus::globe {
namespace {

template <class Visit>
void for_each_inner_grid_point(int level, Visit visit) {
  for (int y = 1; y < grid_quads(level); ++y) {
    for (int x = 1; x < grid_quads(level); ++x)
      visit(grid_coordinate(level, x), grid_coordinate(level, y));
  }
}

std::vector<float> inner_grid_heights(int level, const TileMesher::HeightAt& height_at) {
  std::vector<float> heights;
  for_each_inner_grid_point(
      level, [&](int u, int v) { heights.push_back(static_cast<float>(height_at(u, v))); });
  return heights;
}

SquareContents widened(SquareContents contents, const Borders& borders,
                       const std::vector<float>& grid) {
  const auto add = [&contents](float height) {
    contents.lowest = std::min(contents.lowest, height);
    contents.highest = std::max(contents.highest, height);
  };
  for (const Border& border : borders) {
    for (const BorderVertex& vertex : border.vertices) add(vertex.height);
  }
  std::ranges::for_each(grid, add);
  return contents;
}

const std::vector<BorderVertex>& vertices_on(const Borders& borders, Side side) {
  return borders[static_cast<size_t>(side)].vertices;
}

std::array<float, 4> corner_heights(const Borders& borders) {
  const std::vector<BorderVertex>& south = vertices_on(borders, Side::south);
  const std::vector<BorderVertex>& north = vertices_on(borders, Side::north);
  return {south.front().height, south.back().height, north.front().height, north.back().height};
}

}  // namespace

TileMesher::TileMesher(TileKey key, const SampleField& field, FieldSquare square,
                       const Borders& borders, const HeightAt& height_at)
    : key_(key),
      borders_(borders),
      grid_heights_(inner_grid_heights(key.level, height_at)),
      contents_(widened(scan_square(field, square), borders, grid_heights_)),
      mesher_(field, square, contents_.lowest, contents_.highest, corner_heights(borders)) {
  auto height = grid_heights_.begin();
  for_each_inner_grid_point(key.level, [&](int u, int v) { mesher_.add_vertex(u, v, *height++); });
  for (const Side side : all_sides) add_border(side, 0, vertices_on(borders, side).size() - 1);
}

// Adds the middle vertex first. In plain order, each vertex would flip a whole fan of the previous
// vertex's edges.
void TileMesher::add_border(Side side, size_t first, size_t last) {
  if (last - first < 2) return;
  const size_t middle = (first + last) / 2;
  const BorderVertex& vertex = vertices_on(borders_, side)[middle];
  const int across = side == Side::west || side == Side::south ? 0 : tile_span;
  const glm::ivec2 at =
      runs_north(side) ? glm::ivec2(across, vertex.along) : glm::ivec2(vertex.along, across);
  mesher_.add_vertex(at.x, at.y, vertex.height);
  add_border(side, first, middle);
  add_border(side, middle, last);
}

double TileMesher::border_error() const {
  return std::ranges::max_element(borders_, {}, &Border::error)->error;
}

CookedTile TileMesher::finish(QuantizedTin tin, double error, const NormalAt& normal_at,
                              std::vector<uint8_t> water_mask) const {
  MeshTile tile;
  tile.lowest = contents_.lowest;
  tile.highest = contents_.highest;
  tile.u = std::move(tin.u);
  tile.v = std::move(tin.v);
  tile.h = std::move(tin.h);
  tile.indices = std::move(tin.indices);
  tile.water_mask = std::move(water_mask);
  order_vertices(tile);

  tile.normals.resize(tile.vertex_count());
  for (size_t i = 0; i < tile.normals.size(); ++i)
    tile.normals[i] = normal_at(tile.u[i], tile.v[i]);
  for (const Side side : all_sides) {
    const std::vector<BorderVertex>& border = vertices_on(borders_, side);
    for (const uint32_t i : tile.edges[static_cast<size_t>(side)]) {
      const uint16_t along = runs_north(side) ? tile.v[i] : tile.u[i];
      tile.normals[i] = std::ranges::lower_bound(border, along, {}, &BorderVertex::along)->normal;
    }
  }
  set_globe_header(tile, tile_box(root(), key_));

  const size_t triangles = tile.triangle_count();
  return {{key_, float_above(error), globe_edge_length(key_, triangles), tile.lowest, tile.highest,
           static_cast<uint32_t>(triangles)},
          encode_mesh_tile(tile)};
}

}  // namespace talus::globe
