#include "polygons/height_ranges.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "archive/tile_store.h"
#include "core/fail.h"
#include "core/globe.h"
#include "formats/vctr/polygon_tree.h"
#include "polygons/tile_shapes.h"

namespace talus {
namespace {

constexpr int most_footprint_cells = 60;

/// How far below the ellipsoid a flat triangle can sag that fits a circle of this diameter.
double flat_cap_sag(double diameter) {
  const double half_angle = std::min(diameter / 2 / globe::polar_radius, 1.0);
  return globe::equatorial_radius * (1 / std::cos(half_angle) - 1);
}

/// The coarsest terrain level that Cesium draws, at 2 pixels, while it draws this tile at 16.
int coarsest_shown_level(double tile_diagonal) {
  const double parent_error = tile_diagonal / usual_coarsest_steps;
  int level = 0;
  while (level < TileKey::max_level && globe::level_error(level + 1) >= parent_error) ++level;
  return level;
}

/// The cells of a grid over a shape that its triangles touch, as a row of bits each.
class ShapeFootprint {
 public:
  ShapeFootprint(const Box2& bounds, int cells)
      : bounds_(bounds), cells_(cells), cell_size_(bounds.size() / static_cast<double>(cells)) {}

  void add(std::array<glm::dvec2, 3> corners) {
    for (glm::dvec2& corner : corners) corner = (corner - bounds_.low) / cell_size_;
    const auto [south, north] = std::minmax({corners[0].y, corners[1].y, corners[2].y});
    for (int row = cell(south); row <= cell(north); ++row) {
      HeightRange span;
      for (size_t i = 0; i < 3; ++i) add_edge(corners.at(i), corners.at((i + 1) % 3), row, span);
      if (span.empty()) continue;
      rows_.at(row) |= (uint64_t{2} << cell(span.high)) - (uint64_t{1} << cell(span.low));
    }
  }

  /// Calls `visit` with a box for each run of cells.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for (int row = 0; row < cells_; ++row) {
      for (uint64_t bits = rows_.at(row); bits != 0; bits &= bits + (bits & (~bits + 1))) {
        const int first = std::countr_zero(bits);
        const int end = first + std::countr_one(bits >> first);
        visit(Box2{bounds_.low + cell_size_ * glm::dvec2(first, row),
                   bounds_.low + cell_size_ * glm::dvec2(end, row + 1)});
      }
    }
  }

 private:
  [[nodiscard]] int cell(double at) const {
    return std::clamp(static_cast<int>(at), 0, cells_ - 1);
  }

  static void add_edge(glm::dvec2 a, glm::dvec2 b, int row, HeightRange& span) {
    if (a.y > b.y) std::swap(a, b);
    if (b.y < row || a.y > row + 1) return;
    const auto x_at = [&](double y) { return a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x); };
    span.add(a.y >= row ? a.x : x_at(row));
    span.add(b.y <= row + 1 ? b.x : x_at(row + 1));
  }

  Box2 bounds_;
  int cells_;
  glm::dvec2 cell_size_;
  std::array<uint64_t, most_footprint_cells> rows_{};
};

}  // namespace

HeightRanges::HeightRanges(const std::shared_ptr<const TileStore>& terrain,
                           const PolygonOptions& options, const RunOptions& run)
    : assumed_{options.height_range.x, options.height_range.y},
      shown_levels_(options.shown_levels) {
  fingerprint_ = fmt::format("{} {}", options.height_range.x, options.height_range.y);
  if (!terrain) return;
  const TerrainTable& table = terrain->table();
  fingerprint_ = shown_levels_ ? "shown" : "all";
  assumed_ = {table.lowest, table.highest};
  for (const Layer layer : {Layer::mesh, Layer::height}) {
    const auto info = table.layers.find(layer);
    if (info == table.layers.end()) continue;
    TerrainOptions opening{layer};
    if (run.memory != 0) opening.cache_bytes = std::min(opening.cache_bytes, run.memory / 8);
    surfaces_.push_back(Terrain::open(terrain, opening));
    // The same tiles may lie in another place.
    const LayerInfo& ground = info->second;
    fingerprint_ += fmt::format(" {:x} {} {} {} {}", ground.digest, ground.root.low.x,
                                ground.root.low.y, ground.root.high.x, ground.details);
  }
  if (surfaces_.empty()) {
    fail("{}: has no ground. Cook or bake one into it, or leave out --terrain.",
         terrain->path().string());
  }
}

HeightRange HeightRanges::under(const Box2& area, int coarsest_level) const {
  HeightRange range;
  for (const Terrain& surface : surfaces_) range.add(surface.height_range(area, coarsest_level));
  return range;
}

HeightRange HeightRanges::under(const PolygonTile& tile, const PolygonShape& shape,
                                const Box2& bounds, int coarsest_level) const {
  // Enough cells that the ground rises only a few metres across each.
  constexpr double rise_per_cell = 6;
  const HeightRange finest = under(bounds, TileKey::max_level);
  const double wanted = (finest.high - finest.low) / rise_per_cell;
  if (!(wanted >= 2)) return under(bounds, coarsest_level);
  ShapeFootprint footprint(bounds,
                           static_cast<int>(std::min<double>(wanted, most_footprint_cells)));
  const std::span<const uint32_t> indices = tile.indices_of(shape);
  for (size_t i = 0; i < indices.size(); i += 3) {
    footprint.add({tile.positions[indices[i]], tile.positions[indices[i + 1]],
                   tile.positions[indices[i + 2]]});
  }
  HeightRange range;
  footprint.for_each_run([&](const Box2& run) { range.add(under(run, coarsest_level)); });
  return range;
}

void HeightRanges::set_heights(PolygonTile& tile, const Box2& box) const {
  const bool on_globe = tile.frame == Frame::globe;
  const double diagonal = diagonal_in_metres(tile.frame, box);
  const int shown = on_globe ? coarsest_shown_level(diagonal) : 0;
  // Room for the depth buffer's rounding, from as far away as the tile is seen.
  const double margin = 0.25 + diagonal * 1e-4;
  // The terrain's own triangles are flat too, and sag by up to its level's error.
  const double terrain_tile =
      diagonal_in_metres(Frame::globe, tile_box(globe::root(), {shown, 0, (1 << shown) / 2}));
  const double terrain_sag =
      on_globe ? std::min(globe::level_error(shown), flat_cap_sag(terrain_tile)) : 0;

  for (PolygonShape& shape : tile.shapes) {
    Box2 bounds;
    for (const uint32_t index : tile.indices_of(shape)) bounds.add(tile.positions[index]);
    HeightRange range = assumed_;
    if (!surfaces_.empty()) {
      const HeightRange ground = under(tile, shape, bounds, shown_levels_ ? shown : 0);
      if (!ground.empty()) range = ground;
      range = {range.low - margin - terrain_sag, range.high + margin};
    }
    if (on_globe) range.high += flat_cap_sag(diagonal_in_metres(tile.frame, bounds));
    // To a sixteenth of a metre, which a float holds exactly and which compresses well.
    shape.lowest = static_cast<float>(std::floor(range.low * 16) / 16);
    shape.highest = static_cast<float>(std::ceil(range.high * 16) / 16);
  }
}

}  // namespace talus
