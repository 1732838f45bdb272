// Plain loops with no branches, compiled for each instruction set.

#include "world/earthworks/side_slopes.h"

#include <glm/gtc/type_ptr.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "world/earthworks/side_slopes_simd.cpp"
#include <hwy/foreach_target.h>  // must come before highway.h
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace talus::HWY_NAMESPACE {
namespace {

constexpr int slope_block = 4;
using SlopeBlock = std::array<float, size_t{slope_block} * slope_block>;

SlopeBlock filled_block(float value) {
  SlopeBlock block;
  block.fill(value);
  return block;
}

glm::vec2 range_of(const SlopeBlock& block) {
  // Pairs, and then pairs of pairs, so that no comparison waits for the one before.
  SlopeBlock low = block;
  SlopeBlock high = block;
#pragma GCC unroll 4
  for (size_t half = block.size() / 2; half > 0; half /= 2) {
    for (size_t i = 0; i < half; ++i) {
      low[i] = std::min(low[i], low[i + half]);
      high[i] = std::max(high[i], high[i + half]);
    }
  }
  return {low[0], high[0]};
}

SampleWindow middles_of_blocks(const SampleWindow& points) {
  return {points.position({0, 0}) + points.spacing * ((slope_block - 1) / 2.0),
          points.spacing * double{slope_block},
          {0, 0},
          (points.size - 1) / slope_block + 1};
}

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

/// Where each point of a 4 x 4 lattice lies from a strip.
struct StripOffsets {
  /// Each point's floats are made from its own position, so that it gets the same in any window.
  HWY_INLINE StripOffsets(const Strip& strip, const SampleWindow& points, glm::ivec2 block) {
    SlopeBlock east;
    SlopeBlock north;
    for (int i = 0; i < slope_block; ++i) {
      const glm::vec2 from_a = points.position(block * slope_block + i) - glm::dvec2(strip.a);
      for (int k = 0; k < slope_block; ++k) {
        east[k * slope_block + i] = from_a.x;
        north[i * slope_block + k] = from_a.y;
      }
    }
    const glm::vec3 step = strip.b - strip.a;
    const float per_square = 1 / std::max(step.x * step.x + step.y * step.y, 1e-12F);
    const auto level = static_cast<float>(strip.level_half());
    for (size_t i = 0; i < east.size(); ++i) {
      const float reached = (east[i] * step.x + north[i] * step.y) * per_square;
      const float share = 1 - positive_part(1 - positive_part(reached));
      const float x = east[i] - step.x * share;
      const float y = north[i] - step.y * share;
      beyond[i] = positive_part(std::sqrt(x * x + y * y) - level);
      rise[i] = step.z * share;
    }
  }

  /// Metres past the strip's level part.
  SlopeBlock beyond;
  /// How much higher the strip is there than at its start.
  SlopeBlock rise;
};

/// Samples come in blocks of 4 x 4, and blocks in groups of 4 x 4. One look at the middles of a
/// group's blocks shows which of them a strip cannot move.
class SlopeField {
 public:
  explicit SlopeField(const GroundPatch& patch)
      : patch_(patch),
        blocks_(middles_of_blocks(patch.window)),
        groups_(middles_of_blocks(blocks_)),
        block_radius_(glm::length(patch.window.spacing) * (slope_block - 1) / 2),
        lowest_(groups_.size.x, groups_.size.y, filled_block(INFINITY)),
        highest_(groups_.size.x, groups_.size.y, filled_block(-INFINITY)),
        heights_(blocks_.size.x, blocks_.size.y),
        fill_(heights_),
        cut_(heights_) {
    // The last row and column are repeated to fill the blocks.
    std::vector<float> row(static_cast<size_t>(blocks_.size.x) * slope_block);
    for (int y = 0; y < blocks_.size.y * slope_block; ++y) {
      const auto given = patch.heights.row(std::min(y, patch.window.size.y - 1));
      std::fill(std::ranges::copy(given, row.begin()).out, row.end(), given.back());
      for (int x = 0, first = 0; x < blocks_.size.x; ++x, first += slope_block)
        std::copy_n(&row[first], slope_block, &sample_of(heights_, first, y));
    }
    for (int y = 0; y < blocks_.size.y; ++y) {
      for (int x = 0; x < blocks_.size.x; ++x) {
        const glm::vec2 range = range_of(heights_(x, y));
        sample_of(lowest_, x, y) = range.x;
        sample_of(highest_, x, y) = range.y;
        whole_ = {std::min(whole_.x, range.x), std::max(whole_.y, range.y)};
      }
    }
  }

  void add(const Strip& strip) {
    const auto [low, high] = std::minmax(strip.a.z, strip.b.z);
    const double run = strip.blend >= 0 ? strip.blend
                                        : std::max(slope_run(high - whole_.x, strip.fill_slope),
                                                   slope_run(whole_.y - low, strip.cut_slope));
    const auto visit_row = [&](int y, int first_x, int last_x) {
      for (int x = first_x; x <= last_x; ++x) add_group(strip, static_cast<float>(run), {x, y});
    };
    groups_.visit_near(strip.a, strip.b,
                       strip.level_half() + run + (slope_block + 1) * block_radius_, visit_row);
  }

  [[nodiscard]] Grid<float> take(SlopeWork work) {
    Grid<float> moves(patch_.window.size.x, patch_.window.size.y);
    const float filled = work == SlopeWork::only_cut ? 0 : 1;
    const float cut = work == SlopeWork::only_fill ? 0 : 1;
    std::vector<float> row(static_cast<size_t>(blocks_.size.x) * slope_block);
    for (int y = 0; y < moves.height(); ++y) {
      for (int first = 0; first < moves.width(); first += slope_block) {
        const glm::vec4 four = filled * glm::make_vec4(&sample_of(fill_, first, y)) -
                               cut * glm::make_vec4(&sample_of(cut_, first, y));
        std::copy_n(glm::value_ptr(four), slope_block, &row[first]);
      }
      std::copy_n(row.begin(), moves.width(), &moves(0, y));
    }
    return moves;
  }

 private:
  static float& sample_of(Grid<SlopeBlock>& grid, unsigned x, unsigned y) {
    return grid(x / slope_block, y / slope_block)[y % slope_block * slope_block + x % slope_block];
  }

  void add_group(const Strip& strip, float run, glm::ivec2 group) {
    // More than rounding, so that no sample depends on the block that it falls in.
    constexpr float slack = 0.01F;
    const StripOffsets middles(strip, blocks_, group);
    const auto radius = static_cast<float>(block_radius_) + slack;
    // A blend moves the ground however near it is already.
    const float spare = strip.blend >= 0 ? 1e30F : slack;
    const auto low = static_cast<float>(std::min(strip.a.z, strip.b.z)) - spare;
    const auto high = static_cast<float>(std::max(strip.a.z, strip.b.z)) + spare;
    const glm::vec2 slopes(strip.fill_slope, strip.cut_slope);
    const SlopeBlock& lowest = lowest_(group.x, group.y);
    const SlopeBlock& highest = highest_(group.x, group.y);
    SlopeBlock need;
    for (size_t i = 0; i < need.size(); ++i) {
      const float beyond = positive_part(middles.beyond[i] - radius);
      const float fill = high - slope_rise(beyond, slopes.x) - lowest[i];
      const float cut = highest[i] - low - slope_rise(beyond, slopes.y);
      need[i] = std::min(std::max(fill, cut), run - beyond);
    }
    for (int i = 0; i < std::ssize(need); ++i) {
      if (need[i] >= 0)
        add_block(strip, group * slope_block + glm::ivec2(i % slope_block, i / slope_block));
    }
  }

  void add_block(const Strip& strip, glm::ivec2 block) {
    const StripOffsets samples(strip, patch_.window, block);
    const SlopeBlock& beyond = samples.beyond;
    const auto start = static_cast<float>(strip.a.z);
    const SlopeBlock& heights = heights_(block.x, block.y);
    SlopeBlock under;
    for (size_t i = 0; i < heights.size(); ++i) under[i] = start - heights[i] + samples.rise[i];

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
  /// Their middles.
  SampleWindow blocks_;
  SampleWindow groups_;
  double block_radius_;
  /// The ground of each block, by group, and of all.
  Grid<SlopeBlock> lowest_;
  Grid<SlopeBlock> highest_;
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

}  // namespace talus::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace talus {

HWY_EXPORT(side_slopes);

Grid<float> side_slopes(const GroundPatch& patch, std::span<const Strip* const> strips,
                        SlopeWork work) {
  return HWY_DYNAMIC_DISPATCH(side_slopes)(patch, strips, work);
}

}  // namespace talus
#endif
