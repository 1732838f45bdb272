#include "world/earthworks/side_slopes.h"

namespace talus {
namespace {

constexpr int slope_block = 4;

/// How far a side slope has climbed or fallen. One that has not met the ground after some way, as
/// on a hillside as steep as itself, steepens into a wall.
template <class Number>
Number slope_rise(Number beyond, Number slope) {
  constexpr auto even_for = Number(16);
  constexpr auto steepening = Number(0.06);
  const Number past = std::max(beyond - even_for, Number(0));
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
        ranges_(blocks_.size.x, blocks_.size.y, {INFINITY, -INFINITY}),
        fill_(patch.window.size.x, patch.window.size.y),
        cut_(fill_) {
    for (int y = 0; y < fill_.height(); ++y) {
      for (int x = 0; x < fill_.width(); ++x) {
        glm::vec2& range = ranges_(x / slope_block, y / slope_block);
        range = {std::min(range.x, patch.heights(x, y)), std::max(range.y, patch.heights(x, y))};
      }
    }
    for (const glm::vec2 range : ranges_.values())
      whole_ = {std::min(whole_.x, range.x), std::max(whole_.y, range.y)};
  }

  void add(const Strip& strip) {
    const auto [low, high] = std::minmax(strip.a.z, strip.b.z);
    const double level = strip.half + strip.shoulder;
    const double run = strip.blend >= 0 ? strip.blend
                                        : std::max(slope_run(high - whole_.x, strip.fill_slope),
                                                   slope_run(whole_.y - low, strip.cut_slope));
    const auto visit_row = [&, low = low, high = high](int y, int first_x, int last_x) {
      for (int x = first_x; x <= last_x; ++x) {
        const glm::dvec2 middle = blocks_.position({x, y});
        const glm::dvec2 foot = glm::mix(strip.a, strip.b, nearest_along(strip.a, strip.b, middle));
        const double beyond = std::max(glm::distance(middle, foot) - block_radius_ - level, 0.0);
        if (strip.blend >= 0 || high - slope_rise(beyond, strip.fill_slope) > ranges_(x, y).x ||
            low + slope_rise(beyond, strip.cut_slope) < ranges_(x, y).y)
          add_block(strip, {x, y});
      }
    };
    blocks_.visit_near(strip.a, strip.b, level + run + block_radius_, visit_row);
  }

  [[nodiscard]] Grid<float> take(SlopeWork work) {
    for (size_t i = 0; i < fill_.values().size(); ++i) {
      fill_.values()[i] = (work == SlopeWork::only_cut ? 0 : fill_.values()[i]) -
                          (work == SlopeWork::only_fill ? 0 : cut_.values()[i]);
    }
    return std::move(fill_);
  }

 private:
  void add_block(const Strip& strip, glm::ivec2 block) {
    const glm::ivec2 first = block * slope_block;
    const glm::ivec2 end = glm::min(first + slope_block, patch_.window.size);
    const glm::dvec3 step = strip.b - strip.a;
    const double per_square = 1 / std::max(step.x * step.x + step.y * step.y, 1e-12);
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) {
        const glm::dvec2 from_a = patch_.window.position({x, y}) - glm::dvec2(strip.a);
        const double share = std::clamp(glm::dot(from_a, glm::dvec2(step)) * per_square, 0.0, 1.0);
        const double beyond = std::max(
            glm::length(from_a - glm::dvec2(step) * share) - strip.half - strip.shoulder, 0.0);
        const double under = strip.a.z + step.z * share - patch_.heights(x, y);
        double moved = 0;
        if (strip.blend < 0) {
          const double rise = slope_rise(beyond, under > 0 ? strip.fill_slope : strip.cut_slope);
          moved = beyond < widest_slope ? std::abs(under) - rise : 0;
        } else if (beyond < strip.blend) {
          moved = std::abs(under) * glm::smoothstep(0.0, 1.0, 1 - beyond / strip.blend);
        }
        float& most = (under > 0 ? fill_ : cut_)(x, y);
        most = std::max(most, static_cast<float>(moved));
      }
    }
  }

  const GroundPatch& patch_;
  /// The middles of the blocks, by which most of the samples near a strip are passed over.
  SampleWindow blocks_;
  double block_radius_;
  /// The lowest and highest ground of each block, and of all.
  Grid<glm::vec2> ranges_;
  glm::vec2 whole_{INFINITY, -INFINITY};
  Grid<float> fill_;
  Grid<float> cut_;
};

}  // namespace

Grid<float> side_slopes(const GroundPatch& patch, std::span<const Strip* const> strips,
                        SlopeWork work) {
  SlopeField field(patch);
  for (const Strip* strip : strips) field.add(*strip);
  return field.take(work);
}

}  // namespace talus
