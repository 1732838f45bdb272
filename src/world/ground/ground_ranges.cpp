#include "world/ground/ground_ranges.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/globe.h"
#include "store/tile_store.h"

namespace talus {
namespace {

constexpr int most_footprint_cells = 60;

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

double flat_cap_sag(double diameter) {
  const double half_angle = std::min(diameter / 2 / globe::polar_radius, 1.0);
  return globe::equatorial_radius * (1 / std::cos(half_angle) - 1);
}

GroundRanges::GroundRanges(const std::shared_ptr<const TileStore>& terrain, const RunOptions& run) {
  const TerrainTable& table = terrain->table();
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
}

HeightRange GroundRanges::under(const Box2& area, int coarsest_level) const {
  HeightRange range;
  for (const Terrain& surface : surfaces_) range.add(surface.height_range(area, coarsest_level));
  return range;
}

HeightRange GroundRanges::under(std::span<const glm::dvec2> positions,
                                std::span<const uint32_t> indices, const Box2& bounds,
                                int coarsest_level, double slack) const {
  const HeightRange finest = under(bounds, TileKey::max_level);
  const double wanted = (finest.high - finest.low) / slack;
  if (!(wanted >= 2)) return under(bounds, coarsest_level);
  ShapeFootprint footprint(bounds,
                           static_cast<int>(std::min<double>(wanted, most_footprint_cells)));
  for (size_t i = 0; i < indices.size(); i += 3)
    footprint.add({positions[indices[i]], positions[indices[i + 1]], positions[indices[i + 2]]});
  HeightRange range;
  footprint.for_each_run([&](const Box2& run) { range.add(under(run, coarsest_level)); });
  return range;
}

}  // namespace talus
