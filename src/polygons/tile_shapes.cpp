#include "polygons/tile_shapes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <glm/trigonometric.hpp>
#include <optional>
#include <utility>

#include "core/fail.h"
#include "formats/vctr/vctr.h"
#include "geometry/polygon/repair.h"
#include "geometry/polygon/snap_round.h"
#include "geometry/polygon/sweep.h"

namespace talus {
namespace {

/// Divisors of vctr_span, so that the format holds each grid exactly.
constexpr std::array coarse_grids{1057, 217, usual_coarsest_steps, 31, 7};
constexpr size_t most_coarse_vertices = 24000;
constexpr size_t most_unsimplified_vertices = 2048;
/// The vertices that rounding may add to a tile, which bound its time and memory.
constexpr size_t most_coarse_bends = 100'000;
constexpr size_t most_fine_bends = 5'000'000;

/// A tile's rings on a lattice much finer than the grid that they will be rounded to.
class TileLattice {
 public:
  TileLattice(const TilePieces& pieces, const Box2& box, Frame frame, int steps)
      : steps_(steps),
        shift_(30 - static_cast<int>(std::bit_width(static_cast<unsigned>(steps)))),
        side_(steps << shift_) {
    // Clients join vertices by chords, which stray from a parallel by an eighth of their angle
    // squared. Shorter edges keep that within a step.
    if (frame == Frame::globe) {
      const double angle = glm::radians(std::max(box.size().x, box.size().y));
      chords_ = static_cast<int>(std::ceil(std::sqrt(angle * std::min(steps, vctr_span) / 8)));
    }
    const glm::dvec2 scale = static_cast<double>(side_) / box.size();
    const auto fine = [&](const glm::dvec2& point) {
      return glm::clamp(glm::ivec2((point - box.low) * scale + 0.5), 0, side_);
    };
    rings_.points.reserve(pieces.points.size());
    for (size_t number = 0; number < pieces.ring_ends.size(); ++number) {
      const std::span<const glm::dvec2> ring = pieces.ring(number);
      glm::ivec2 from = fine(ring.back());
      for (const glm::dvec2& point : ring) {
        const glm::ivec2 to = fine(point);
        if (chords_ > 1) cut_into_chords(from, to);
        rings_.points.push_back(to);
        from = to;
      }
      rings_.end_ring();
    }
  }

  [[nodiscard]] int steps() const { return steps_; }
  [[nodiscard]] int shift() const { return shift_; }
  [[nodiscard]] std::span<const glm::ivec2> ring(size_t number) const {
    const uint32_t first = number == 0 ? 0 : rings_.ends[number - 1];
    return std::span(rings_.points).subspan(first, rings_.ends[number] - first);
  }

  /// On a coarse grid, each once.
  [[nodiscard]] std::vector<glm::ivec2> hot_cells() const {
    std::vector<glm::ivec2> cells;
    const size_t width = steps_ <= coarse_grids[0] ? steps_ + 1 : 0;
    std::vector<bool> seen(width * width);
    const auto add = [&](glm::ivec2 cell) {
      if (width > 0) {
        if (seen[cell.y * width + cell.x]) return;
        seen[cell.y * width + cell.x] = true;
      }
      cells.push_back(cell);
    };
    for (const glm::ivec2 point : rings_.points) add(SnapRounder::cell_of(point, shift_));
    // Tiles north and south of each other bend their common side at the same places.
    for (int i = 1; i < chords_; ++i) {
      const auto x = static_cast<int>(int64_t{steps_} * i / chords_);
      add({x, 0});
      add({x, steps_});
    }
    return cells;
  }

 private:
  // The same points whichever way the edge runs.
  void cut_into_chords(glm::ivec2 from, glm::ivec2 to) {
    const glm::ivec2 size = glm::abs(to - from);
    const int64_t reach = int64_t{std::max(size.x, size.y)} * chords_;
    if (reach <= side_ || size.x == 0 || (size.y == 0 && to.y % side_ == 0)) return;
    const int64_t count = (reach + side_ - 1) / side_;
    for (int64_t i = 1; i < count; ++i) {
      const auto between = [&](int a, int b) { return (a * (count - i) + b * i) / count; };
      rings_.points.emplace_back(between(from.x, to.x), between(from.y, to.y));
    }
  }

  int steps_;
  int shift_;
  int side_;
  /// The most chords that an edge as long as the tile needs.
  int chords_ = 1;
  LatticeRings rings_;
};

class ShapeMaker {
 public:
  ShapeMaker(const TileLattice& lattice, std::span<const glm::ivec2> hot_cells, const Box2& box,
             Frame frame)
      : lattice_(lattice),
        rounder_(hot_cells, lattice.shift()),
        shapes_{{frame}, {}, box, lattice.steps()} {
    // At a pole all longitudes would collapse to one position, so tiles stop a centimetre short of
    // it.
    constexpr double last_latitude = 90 - 1e-7;
    if (frame == Frame::globe) {
      shapes_.region.low.y = std::max(box.low.y, -last_latitude);
      shapes_.region.high.y = std::min(box.high.y, last_latitude);
    }
  }

  /// Nothing if bending the edges gives more than `most_points`.
  [[nodiscard]] std::optional<TileShapes> make(const TilePieces& pieces, size_t most_points) {
    for (uint32_t piece = 0; piece < pieces.pieces.size(); ++piece) {
      if (!round_rings(pieces.first_ring(piece), pieces.pieces[piece].rings_end, most_points)) {
        return std::nullopt;
      }
      most_points -= rounded_.points.size();
      if (rounded_.points.empty()) continue;
      // Rings that all but touch may cross on the lattice, and very rarely still do when rounded.
      if (!sweep_.run(rounded_) && !sweep_.run(untangle_rings(rounded_))) {
        fail("a polygon in tile {} cannot be triangulated", to_string(pieces.key));
      }
      if (sweep_.indices().empty()) continue;
      add_parts(static_cast<uint32_t>(shapes_.pieces.size()));
      shapes_.pieces.push_back(piece);
    }
    return std::move(shapes_);
  }

 private:
  [[nodiscard]] bool round_rings(uint32_t first, uint32_t end, size_t most_points) {
    rounded_.clear();
    for (uint32_t number = first; number < end; ++number) {
      const std::span<const glm::ivec2> ring = lattice_.ring(number);
      const size_t start = rounded_.points.size();
      glm::ivec2 from = ring.back();
      for (const glm::ivec2 to : ring) {
        rounder_.route(from, to, rounded_.points);
        if (rounded_.points.size() > most_points) return false;
        from = to;
      }
      if (is_flat(std::span(rounded_.points).subspan(start))) {
        rounded_.points.resize(start);
      } else {
        rounded_.end_ring();
      }
    }
    return true;
  }

  static bool is_flat(std::span<const glm::ivec2> ring) {
    return ring.size() < 3 || (ring.size() == 4 && (ring[0] == ring[2] || ring[1] == ring[3]));
  }

  // Each connected part is a shape, with a height range of its own.
  void add_parts(uint32_t row) {
    PolygonTile& tile = shapes_.tile;
    const auto first_vertex = static_cast<uint32_t>(tile.positions.size());
    for (const glm::ivec2 vertex : sweep_.vertices()) {
      const glm::dvec2 share = glm::dvec2(vertex) / static_cast<double>(shapes_.steps);
      tile.positions.push_back((1.0 - share) * shapes_.region.low + share * shapes_.region.high);
    }
    next_index_.assign(sweep_.part_count(), 0);
    for (const uint32_t part : sweep_.part_of_triangle()) next_index_[part] += 3;
    auto end = static_cast<uint32_t>(tile.indices.size());
    for (uint32_t& next : next_index_) {
      tile.shapes.push_back({row, 0, 0, end, next});
      const uint32_t count = std::exchange(next, end);
      end += count;
    }
    tile.indices.resize(end);
    for (size_t i = 0; i < sweep_.indices().size(); ++i) {
      tile.indices[next_index_[sweep_.part_of_triangle()[i / 3]]++] =
          first_vertex + sweep_.indices()[i];
    }
  }

  const TileLattice& lattice_;
  SnapRounder rounder_;
  TileShapes shapes_;
  LatticeRings rounded_;
  Sweep sweep_;
  std::vector<uint32_t> next_index_;
};

}  // namespace

int finest_steps(PolygonLayout layout) {
  return layout == PolygonLayout::draft ? 32 * vctr_span : vctr_span;
}

TileShapes make_fine_shapes(const TilePieces& pieces, const Box2& box, Frame frame,
                            PolygonLayout layout) {
  const TileLattice lattice(pieces, box, frame, finest_steps(layout));
  std::optional<TileShapes> shapes = ShapeMaker(lattice, lattice.hot_cells(), box, frame)
                                         .make(pieces, 2 * pieces.points.size() + most_fine_bends);
  if (!shapes) {
    fail(
        "tile {} has too many edges that run within one step of each other. Give a finer "
        "--precision or a deeper --max-level, or simplify the polygons.",
        to_string(pieces.key));
  }
  return std::move(*shapes);
}

TileShapes make_coarse_shapes(const TilePieces& pieces, const Box2& box, Frame frame) {
  // With so little to save, full precision spares clients the tiles below.
  if (pieces.points.size() <= most_unsimplified_vertices) {
    return make_fine_shapes(pieces, box, frame, PolygonLayout::cesium);
  }
  for (const int steps : coarse_grids) {
    const TileLattice lattice(pieces, box, frame, steps);
    const std::vector<glm::ivec2> cells = lattice.hot_cells();
    if (cells.size() > most_coarse_vertices) continue;
    // Long edges side by side each pass many hot cells, and call for a coarser grid too.
    std::optional<TileShapes> shapes = ShapeMaker(lattice, cells, box, frame)
                                           .make(pieces, pieces.points.size() + most_coarse_bends);
    if (shapes && shapes->tile.shapes.size() <= vctr_most_ids) return std::move(*shapes);
  }
  return {{frame}, {}, box, coarse_grids.back()};
}

}  // namespace talus
