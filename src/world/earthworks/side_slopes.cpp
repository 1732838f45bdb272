#include "world/earthworks/side_slopes.h"

namespace talus {
namespace {

constexpr int slope_block = 4;
using SlopeBlock = std::array<float, size_t{slope_block} * slope_block>;

/// As max(value, 0), which the compiler would turn into a branch and then not vectorise.
template <class Number>
Number positive_part(Number value) {
  return (value + std::abs(value)) / 2;
}

/// How far a side slope has climbed or fallen. One that has not met the ground after some way, as
/// on a hillside as steep as itself, steepens into a wall.
template <class Number>
Number slope_rise(Number beyond, Number slope) {
  constexpr auto even_for = Number(16);
  constexpr auto steepening = Number(0.06);
  const Number past = positive_part(beyond - even_for);
  return slope * beyond + steepening * past * past;
}

/// The distance at which a slope has risen by at least `rise`.
double slope_run(double rise, double slope) {
  double run = 0;
  while (run < widest_slope && slope_rise(run, slope) < rise) run += 4;
  return run;
}

class SlopeField {
 public:
  explicit SlopeField(const GroundPatch& patch)
      : patch_(patch),
        blocks_{patch.window.position({0, 0}) + patch.window.spacing * ((slope_block - 1) / 2.0),
                patch.window.spacing * double{slope_block},
                {0, 0},
                (patch.window.size - 1) / slope_block + 1},
        block_radius_(glm::length(patch.window.spacing) * (slope_block - 1) / 2),
        ranges_(blocks_.size.x, blocks_.size.y),
        heights_(blocks_.size.x, blocks_.size.y),
        fill_(heights_),
        cut_(heights_) {
    const glm::ivec2 last = patch.window.size - 1;
    for (int y = 0; y < blocks_.size.y; ++y) {
      for (int x = 0; x < blocks_.size.x; ++x) {
        SlopeBlock& block = heights_(x, y);
        for (int i = 0; i < std::ssize(block); ++i) {
          block[i] = patch.heights(std::min(x * slope_block + i % slope_block, last.x),
                                   std::min(y * slope_block + i / slope_block, last.y));
        }
        glm::vec2 range(block[0]);
        for (const float height : block)
          range = {std::min(range.x, height), std::max(range.y, height)};
        ranges_(x, y) = range;
        whole_ = {std::min(whole_.x, range.x), std::max(whole_.y, range.y)};
      }
    }
  }

  void add(const Strip& strip) {
    const auto [low, high] = std::minmax(strip.a.z, strip.b.z);
    const double level = strip.level_half();
    const double run = strip.blend >= 0 ? strip.blend
                                        : std::max(slope_run(high - whole_.x, strip.fill_slope),
                                                   slope_run(whole_.y - low, strip.cut_slope));
    const auto visit_row = [&, low = low, high = high](int y, int first_x, int last_x) {
      for (int x = first_x; x <= last_x; ++x) {
        const glm::dvec2 middle = blocks_.position({x, y});
        const glm::dvec2 foot = glm::mix(strip.a, strip.b, nearest_along(strip.a, strip.b, middle));
        const double beyond = positive_part(glm::distance(middle, foot) - block_radius_ - level);
        if (strip.blend >= 0 || high - slope_rise(beyond, strip.fill_slope) > ranges_(x, y).x ||
            low + slope_rise(beyond, strip.cut_slope) < ranges_(x, y).y)
          add_block(strip, {x, y});
      }
    };
    blocks_.visit_near(strip.a, strip.b, level + run + block_radius_, visit_row);
  }

  [[nodiscard]] Grid<float> take(SlopeWork work) {
    Grid<float> moves(patch_.window.size.x, patch_.window.size.y);
    for (int y = 0; y < moves.height(); ++y) {
      for (int x = 0; x < moves.width(); ++x) {
        moves(x, y) = (work == SlopeWork::only_cut ? 0 : sample_of(fill_, x, y)) -
                      (work == SlopeWork::only_fill ? 0 : sample_of(cut_, x, y));
      }
    }
    return moves;
  }

 private:
  static float& sample_of(Grid<SlopeBlock>& grid, unsigned x, unsigned y) {
    return grid(x / slope_block, y / slope_block)[y % slope_block * slope_block + x % slope_block];
  }

  // The loops have no branches, so they vectorise. Each sample's floats are made from its own
  // position, so that it gets the same height in any window.
  void add_block(const Strip& strip, glm::ivec2 block) {
    SlopeBlock east;
    SlopeBlock north;
    for (int i = 0; i < slope_block; ++i) {
      const glm::vec2 from_a =
          patch_.window.position(block * slope_block + i) - glm::dvec2(strip.a);
      for (int k = 0; k < slope_block; ++k) {
        east[k * slope_block + i] = from_a.x;
        north[i * slope_block + k] = from_a.y;
      }
    }
    const glm::vec3 step = strip.b - strip.a;
    const float per_square = 1 / std::max(step.x * step.x + step.y * step.y, 1e-12F);
    const auto level = static_cast<float>(strip.level_half());
    const auto start = static_cast<float>(strip.a.z);
    const SlopeBlock heights = heights_(block.x, block.y);
    SlopeBlock beyond;
    SlopeBlock under;
    for (size_t i = 0; i < heights.size(); ++i) {
      const float reached = (east[i] * step.x + north[i] * step.y) * per_square;
      const float share = 1 - positive_part(1 - positive_part(reached));
      const float x = east[i] - step.x * share;
      const float y = north[i] - step.y * share;
      beyond[i] = positive_part(std::sqrt(x * x + y * y) - level);
      under[i] = start - heights[i] + step.z * share;
    }

    SlopeBlock& fill = fill_(block.x, block.y);
    SlopeBlock& cut = cut_(block.x, block.y);
    if (strip.blend >= 0) {
      const float per_metre = 1 / std::max(static_cast<float>(strip.blend), 1e-6F);
      for (size_t i = 0; i < heights.size(); ++i) {
        const float moved = under[i] * glm::smoothstep(0.0F, 1.0F, 1 - beyond[i] * per_metre);
        fill[i] = std::max(fill[i], moved);
        cut[i] = std::max(cut[i], -moved);
      }
      return;
    }
    const glm::vec2 slopes(strip.fill_slope, strip.cut_slope);
    for (size_t i = 0; i < heights.size(); ++i) {
      // Past the widest slope stands a wall.
      const float wall = positive_part(beyond[i] - static_cast<float>(widest_slope - 1)) * 1e4F;
      fill[i] = std::max(fill[i], under[i] - wall - slope_rise(beyond[i], slopes.x));
      cut[i] = std::max(cut[i], -under[i] - wall - slope_rise(beyond[i], slopes.y));
    }
  }

  const GroundPatch& patch_;
  /// The middles of the blocks, by which most of the samples near a strip are passed over.
  SampleWindow blocks_;
  double block_radius_;
  /// The lowest and highest ground of each block, and of all.
  Grid<glm::vec2> ranges_;
  glm::vec2 whole_{INFINITY, -INFINITY};
  Grid<SlopeBlock> heights_;
  Grid<SlopeBlock> fill_;
  Grid<SlopeBlock> cut_;
};

}  // namespace

Grid<float> side_slopes(const GroundPatch& patch, std::span<const Strip* const> strips,
                        SlopeWork work) {
  SlopeField field(patch);
  for (const Strip* strip : strips) field.add(*strip);
  return field.take(work);
}

}  // namespace talus
