// Mountains in balance between uplift and river erosion. By the stream power law, a river's slope
// then falls with the area that it drains, so heights follow from the drainage, and the drainage
// from the heights. The two are relaxed in turn on finer and finer grids, after Tzathas and others,
// "Physically-based analytical erosion for fast terrain generation" (2024).

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "core/progress.h"
#include "sample/landscape.h"

namespace talus::landscape {
namespace {

constexpr int coarsest_cells = 64;
constexpr int finest_cells = 1024;
constexpr float flood_step = 0.25F;
constexpr float diagonal = 1.41421356F;

/// Metres from the drowned valley that holds the lake.
float distance_from_lake_bed(glm::dvec2 position) {
  static const std::array<glm::dvec2, 4> bed{
      {{0.36, 0.27}, {0.46, 0.33}, {0.48, 0.44}, {0.57, 0.50}}};
  double nearest = 1;
  for (size_t i = 1; i < bed.size(); ++i) {
    const glm::dvec2 line = bed[i] - bed[i - 1];
    const double along = glm::dot(position - bed[i - 1], line) / glm::dot(line, line);
    nearest =
        std::min(nearest, glm::distance(position, bed[i - 1] + std::clamp(along, 0.0, 1.0) * line));
  }
  return static_cast<float>(nearest * side);
}

/// One grid of the relaxation. Cells are numbered row by row.
class Massif {
 public:
  explicit Massif(Grid<float> heights)
      : cells_(heights.width()),
        spacing_(static_cast<float>(side / cells_)),
        heights_(std::move(heights)),
        steps_{-1, 1, -cells_, cells_, -cells_ - 1, -cells_ + 1, cells_ - 1, cells_ + 1} {
    for (int y = 0; y < cells_; ++y) {
      for (int x = 0; x < cells_; ++x) add_cell(x, y);
    }
  }

  void relax(uint32_t seed) {
    flood(seed);
    std::vector<float> area(steepest_.size(), spacing_ * spacing_);
    for (auto flow = flows_.rbegin(); flow != flows_.rend(); ++flow)
      area[flow->to] += area[flow->from];

    const std::span<float> heights = heights_.values();
    std::vector<float> balanced(heights.size(), 1e9F);
    for (const int outlet : outlets_) balanced[outlet] = heights[outlet];
    for (const auto& [from, to, length] : flows_) {
      const float root = std::sqrt(std::sqrt(1 + area[from] / 50000));
      const float slope = steepest_[from] / (root * std::sqrt(root));
      float height = balanced[to] + slope * length;
      // Rock slides until it rests against every lower neighbour.
      for (int i = 0; i < 8; ++i) {
        height = std::min(
            height, balanced[from + steps_[i]] + (0.1F + 1.25F * steepest_[from]) * length_of(i));
      }
      balanced[from] = height;
      // A little creep rounds off the grid's own furrows.
      const float around = (heights[from - 1] + heights[from + 1] + heights[from - cells_] +
                            heights[from + cells_]) /
                           4;
      heights[from] = 0.5F * heights[from] + 0.3F * height + 0.2F * around;
    }
  }

  [[nodiscard]] const Grid<float>& heights() const { return heights_; }

 private:
  struct Flow {
    int from;
    int to;
    float length;
  };

  [[nodiscard]] float length_of(int step) const {
    return step < 4 ? spacing_ : spacing_ * diagonal;
  }

  void add_cell(int x, int y) {
    const glm::dvec2 at = (glm::dvec2(x, y) + 0.5) / static_cast<double>(cells_);
    const float from_lake = distance_from_lake_bed(at);
    const bool on_rim = x == 0 || y == 0 || x == cells_ - 1 || y == cells_ - 1;
    if (on_rim || from_lake < 240) {
      outlets_.push_back(y * cells_ + x);
      heights_(x, y) = lake_level + (on_rim ? 40 + 20 * noise(at * 5.0, 5) : -130);
    }
    const glm::vec2 inland(4.0 * at * (1.0 - at));
    const float dome = std::min(1.7F * inland.x * inland.y, 1.0F);
    const float ranges = 1 + 0.5F * noise(at * 4.0, 6) + 0.6F * static_cast<float>(at.y - 0.5);
    const float hardness = 1 + 0.3F * noise(at * 31.0, 7);
    steepest_.push_back(0.03F + 0.85F * dome * dome * ranges * hardness *
                                    std::min(0.2F + from_lake / 3500, 1.0F));
  }

  /// Where a cell drains: to a neighbour that drains already, the likelier the steeper the way.
  /// Chance keeps the rivers off the grid's eight directions.
  [[nodiscard]] Flow flow_from(int cell, const std::vector<uint8_t>& drains, uint32_t seed) const {
    const std::span<const float> heights = heights_.values();
    std::array<float, 8> running{};
    float total = 0;
    for (int i = 0; i < 8; ++i) {
      const int next = cell + steps_[i];
      const float drop = std::max(heights[cell] - heights[next], 0.0F) / length_of(i);
      total += drains[next] != 0 ? drop + 1e-4F : 0;
      running[i] = total;
    }
    const float drawn = random_share(cell, 0, seed) * total * 0.999F;
    const auto step = static_cast<int>(std::ranges::upper_bound(running, drawn) - running.begin());
    return {cell, cell + steps_[step], length_of(step)};
  }

  /// Raises water from the outlets. That lists every cell after the one it drains to, pits too.
  void flood(uint32_t seed) {
    const std::span<const float> heights = heights_.values();
    std::vector<std::vector<int>> shores(static_cast<size_t>(6000 / flood_step));
    std::vector<uint8_t> reached(heights.size());
    for (const int outlet : outlets_) reached[outlet] = 1;
    std::vector<uint8_t> drains = reached;
    const auto reach_around = [&](int cell, size_t level) {
      for (const int step : steps_) {
        const auto next = static_cast<size_t>(cell) + step;
        if (next >= reached.size() || reached[next] != 0) continue;
        reached[next] = 1;
        const auto own = static_cast<size_t>(heights[next] / flood_step);
        shores[std::clamp(own, level, shores.size() - 1)].push_back(static_cast<int>(next));
      }
    };
    for (const int outlet : outlets_) {
      // A step off one side of the grid lands on the other side, which is an outlet too.
      reach_around(outlet, static_cast<size_t>(heights[outlet] / flood_step));
    }
    flows_.clear();
    for (size_t level = 0; level < shores.size(); ++level) {
      for (size_t done = 0; done != shores[level].size();) {
        const int cell = shores[level][done++];
        flows_.push_back(flow_from(cell, drains, seed));
        drains[cell] = 1;
        reach_around(cell, level);
      }
    }
  }

  int cells_;
  float spacing_;
  Grid<float> heights_;
  std::array<int, 8> steps_;
  std::vector<int> outlets_;
  /// The slope where nothing drains yet. It stands for the rate of uplift.
  std::vector<float> steepest_;
  std::vector<Flow> flows_;
};

Grid<float> doubled(const Grid<float>& coarse) {
  const int last = coarse.width() - 1;
  Grid<float> fine(2 * coarse.width(), 2 * coarse.width());
  for (int y = 0; y < fine.width(); ++y) {
    for (int x = 0; x < fine.width(); ++x) {
      const glm::ivec2 near(x / 2, y / 2);
      const glm::ivec2 far = glm::clamp(near + 2 * glm::ivec2(x % 2, y % 2) - 1, 0, last);
      fine(x, y) = (9 * coarse(near.x, near.y) + 3 * coarse(far.x, near.y) +
                    3 * coarse(near.x, far.y) + coarse(far.x, far.y)) /
                   16;
    }
  }
  return fine;
}

}  // namespace

Grid<float> erode(int cells, const RunOptions& run) {
  Grid<float> heights(coarsest_cells, coarsest_cells);
  for (int y = 0; y < coarsest_cells; ++y) {
    for (int x = 0; x < coarsest_cells; ++x)
      heights(x, y) = 400 + 60 * noise(glm::dvec2(x, y) / 7.0, 8);
  }
  for (uint32_t seed = 0;; heights = doubled(heights)) {
    const int width = heights.width();
    Massif massif(std::move(heights));
    for (int round = 0; round < 2 + 2048 / width; ++round) {
      check_cancelled(run);
      massif.relax(++seed);
    }
    heights = massif.heights();
    if (width >= std::min(cells, finest_cells)) return heights;
  }
}

}  // namespace talus::landscape
