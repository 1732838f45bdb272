// Dart throwing with a shrinking radius: McCool and Fiume, "Hierarchical Poisson disk sampling
// distributions", 1992.
#include "paint/scatter/blue_noise.h"

#include <cmath>
#include <glm/geometric.hpp>
#include <utility>

#include "paint/noise.h"
#include "talus/core/grid.h"

namespace talus::painting {
namespace {

/// Holds the points so far in cells too small for two of them.
class DartBoard {
 public:
  /// Makes the cells fit for radii down to `radius`.
  void refine(double radius) {
    if (cells_.width() * radius > 1.42) return;
    int side = 4;
    while (side * radius <= 1.42) side *= 2;
    const Grid<glm::dvec2> before = std::exchange(cells_, Grid<glm::dvec2>(side, side, vacant));
    for (const glm::dvec2 point : before.values()) {
      if (point != vacant) add(point);
    }
  }

  void add(glm::dvec2 point) {
    const glm::ivec2 cell(point * static_cast<double>(cells_.width()));
    cells_(cell.x, cell.y) = point;
  }

  [[nodiscard]] bool is_clear(glm::dvec2 point, double radius) const {
    const int side = cells_.width();
    const glm::ivec2 low = glm::ivec2((point - radius + 1.0) * static_cast<double>(side)) - side;
    const glm::ivec2 high((point + radius) * static_cast<double>(side));
    for (int y = low.y; y <= high.y; ++y) {
      for (int x = low.x; x <= high.x; ++x) {
        const glm::dvec2 other = cells_(x & (side - 1), y & (side - 1));
        if (other.x < 0) continue;
        const glm::dvec2 gap = glm::min(glm::abs(other - point), 1.0 - glm::abs(other - point));
        if (glm::dot(gap, gap) < radius * radius) return false;
      }
    }
    return true;
  }

 private:
  static constexpr glm::dvec2 vacant{-1, -1};
  Grid<glm::dvec2> cells_;
};

BlueNoise throw_darts() {
  BlueNoise noise;
  DartBoard board;
  uint64_t throws = 0;
  for (uint32_t rank = 0; rank < BlueNoise::count; ++rank) {
    const double radius = BlueNoise::spacing / std::sqrt(rank + 1.0);
    board.refine(radius);
    glm::dvec2 point;
    do {
      const uint64_t bits = scramble(throws++);
      point = glm::dvec2(bits & 0xffffffff, bits >> 32) * 0x1p-32;
    } while (!board.is_clear(point, radius));
    board.add(point);
    const glm::ivec2 block(point * double{BlueNoise::blocks_across});
    noise.blocks[block.y * BlueNoise::blocks_across + block.x].push_back({point, rank});
  }
  return noise;
}

}  // namespace

const BlueNoise& blue_noise() {
  static const BlueNoise noise = throw_darts();
  return noise;
}

}  // namespace talus::painting
