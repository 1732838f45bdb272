#include <cmath>

#include "runtime/heightfield/heightfield.h"
#include "runtime/terrain/convex.h"

namespace talus {
namespace {

/// The squares, `width` finest quads wide, that a box of grid positions reaches into.
GridSpan squares_under(const Heightfield& field, const Box2& box, int width) {
  const auto square = [&](glm::dvec2 p) {
    return glm::min(glm::ivec2(p), field.quads() - 1) / width;
  };
  return {square(box.low), square(box.high)};
}

Box2 grid_box(const Heightfield& field, const Box2& area) {
  const Box2 whole{{0, 0}, field.quads()};
  const Box2 box{field.to_grid(area.low), field.to_grid(area.high)};
  if (!box.intersects(whole.grown(Heightfield::edge_slack))) return {};
  return {glm::clamp(box.low, whole.low, whole.high), glm::clamp(box.high, whole.low, whole.high)};
}

/// Calls `visit(a, b, c)` for those of a quad's triangles that are ground.
template <class Visit>
void visit_quad(glm::dvec2 low, glm::dvec2 high, const std::array<double, 4>& h,
                const Visit& visit) {
  if (std::isnan(h[0] + h[3])) return;
  const glm::dvec3 south_west(low, h[0]);
  const glm::dvec3 north_east(high, h[3]);
  if (!std::isnan(h[1])) visit(south_west, glm::dvec3(high.x, low.y, h[1]), north_east);
  if (!std::isnan(h[2])) visit(south_west, north_east, glm::dvec3(low.x, high.y, h[2]));
}

/// Adds one level's heights along the box's outline. Inside it, extremes lie on samples.
void add_outline(const GroundSnapshot& ground, const Box2& box, int level, HeightRange& range) {
  const Heightfield& field = ground.field();
  const int stride = 1 << (field.tiles().depth - level);
  const GridSpan quads = squares_under(field, box, stride);
  SampleReader reader(ground, level);
  const auto add_triangle = [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
    if (std::min({a.z, b.z, c.z}) >= range.low && std::max({a.z, b.z, c.z}) <= range.high) return;
    ConvexPiece piece(a, b, c);
    piece.keep_within(box.grown(1e-9));
    for (const glm::dvec3& point : piece) range.add(point.z);
  };
  for (int y = quads.first.y; y <= quads.last.y; ++y) {
    const bool whole_row = y == quads.first.y || y == quads.last.y;
    const int step = whole_row ? 1 : std::max(1, quads.last.x - quads.first.x);
    for (glm::ivec2 quad(quads.first.x, y); quad.x <= quads.last.x; quad.x += step) {
      visit_quad(quad * stride, glm::min((quad + 1) * stride, field.quads()), reader.corners(quad),
                 add_triangle);
    }
  }
}

/// Adds the finest samples in the box, using the min/max pyramid to read as few as possible.
void add_samples(const GroundSnapshot& ground, const Box2& box, HeightRange& range) {
  const Heightfield& field = ground.field();
  const HeightTiles& tiles = field.tiles();
  const GridSpan samples{glm::ceil(box.low), glm::floor(box.high)};
  const auto samples_of = [&](glm::ivec2 square, int width) {
    return GridSpan{square * width, glm::min((square + 1) * width, field.quads())};
  };
  const GridSpan blocks = squares_under(field, box, height_block_quads);
  squares_under(field, box, height_tile_quads).each([&](glm::ivec2 place) {
    const TileKey key{tiles.depth, place.x, place.y};
    const glm::ivec2 used = tiles.layout.used_samples(key);
    const int64_t count = tiles.index[tiles.slot(key)].count;
    const HeightRange whole = ground.range(key);
    if (whole.empty()) return;
    // A stored range also counts the heights under holes.
    const bool is_exact = count == int64_t{used.x} * used.y || ground.ground_edits(key) != nullptr;
    if (is_exact && samples.holds(samples_of(place, height_tile_quads))) {
      range.add(whole);
      return;
    }
    const auto tile = ground.tile(key);
    const glm::ivec2 corner = place * height_tile_quads;
    const GridSpan own_blocks{place * height_tile_blocks, (place + 1) * height_tile_blocks - 1};
    own_blocks.within(blocks).each([&](glm::ivec2 block) {
      const GridSpan part = samples_of(block, height_block_quads);
      if (samples.holds(part)) {
        range.add(tile->ranges.around(part.first - corner, height_block_quads));
      } else {
        part.within(samples).each([&](glm::ivec2 s) { range.add(tile->height(s - corner)); });
      }
    });
  });
}

}  // namespace

HeightRange Heightfield::height_range(const Box2& area, int coarsest_level) const {
  const Box2 box = grid_box(*this, area);
  HeightRange range;
  if (box.empty()) return range;
  const GroundSnapshot ground = now();
  add_samples(ground, box, range);
  for (int level = std::clamp(coarsest_level, 0, tiles_.depth); level <= tiles_.depth; ++level) {
    add_outline(ground, box, level, range);
  }
  return range;
}

void Heightfield::visit_triangles(const Box2& area, const Terrain::TriangleVisitor& visit) const {
  const Box2 box = grid_box(*this, {area.low - tiles_.layout.spacing * edge_slack, area.high});
  if (box.empty()) return;
  SampleReader reader(*this);
  squares_under(*this, box, 1).each([&](glm::ivec2 quad) {
    visit_quad(tiles_.layout.position(quad), tiles_.layout.position(quad + 1), reader.corners(quad),
               visit);
  });
}

}  // namespace talus
