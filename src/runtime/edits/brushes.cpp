// The shapes are polynomials, so that every platform digs the same ground.

#include <cmath>

#include "runtime/edits/edit_draft.h"
#include "runtime/edits/placed_samples.h"
#include "talus/runtime/edits.h"

namespace talus {
namespace {

/// How far a crater's rim reaches each way from its crest, in radii.
constexpr double rim_reach = 0.5;

/// From 1 at 0 down to 0 at 1, level at both ends.
double ease_down(double t) { return t >= 1 ? 0 : t <= 0 ? 1 : 1 - t * t * (3 - 2 * t); }

void check_finite(std::string_view what, double value) {
  if (!std::isfinite(value)) fail("an edit's {} must be a finite number, not {}.", what, value);
}

void check_fraction(std::string_view what, double value) {
  if (!(value >= 0 && value <= 1)) fail("a brush's {} must be from 0 to 1, not {}.", what, value);
}

/// A brush on one terrain.
class Footprint {
 public:
  Footprint(const Terrain& terrain, const Brush& brush, double strength = 1)
      : placed_(terrain), brush_(brush), strength_(strength) {
    check_finite("centre", brush.centre.x + brush.centre.y);
    check_finite("radius", brush.radius);
    if (brush.radius <= 0) fail("an edit's radius must be above zero, not {}.", brush.radius);
    check_fraction("hardness", brush.hardness);
    check_fraction("strength", strength);
  }

  [[nodiscard]] const PlacedSamples& placed() const { return placed_; }
  [[nodiscard]] GridSpan span() const {
    return placed_.samples_in(Box2{brush_.centre, brush_.centre}.grown(brush_.radius));
  }
  /// In radii.
  [[nodiscard]] double distance(glm::ivec2 sample) const {
    const glm::dvec2 away = (placed_.position(sample) - brush_.centre) / brush_.radius;
    return std::sqrt(away.x * away.x + away.y * away.y);
  }
  /// The slack makes terrains that round a shared sample's position differently agree on it.
  [[nodiscard]] bool covers(glm::ivec2 sample) const { return distance(sample) <= 1 + 1e-9; }
  [[nodiscard]] double weight(glm::ivec2 sample) const {
    if (brush_.hardness == 1) return covers(sample) ? strength_ : 0;
    return strength_ * ease_down((distance(sample) - brush_.hardness) / (1 - brush_.hardness));
  }

  /// Gives each sample that has ground the height `next(sample, height)`.
  template <class Next>
  SampleBox move_ground(const Next& next) const {
    EditDraft draft(placed_.field());
    draft.reshape(span(), [&](const GridSpan& part, SpanGrid<EditedSample>& samples) {
      part.each([&](glm::ivec2 at) {
        if (!samples[at].is_hole)
          placed_.set_height(samples[at], next(at, placed_.height(samples[at])));
      });
    });
    return draft.commit();
  }

  /// Whether a sample may look at others along an axis. One on the terrain's edge looks only along
  /// the edge, where the terrain next to it has the same samples.
  [[nodiscard]] bool looks_along(glm::ivec2 sample, int axis) const {
    return sample[axis] > 0 && sample[axis] < placed_.field().quads()[axis];
  }

 private:
  PlacedSamples placed_;
  Brush brush_;
  double strength_;
};

double mix_heights(double from, double to, double part) {
  return part == 1 ? to : from + part * (to - from);
}

/// A sum of heights, each with a weight.
struct MeanHeight {
  double sum = 0;
  double weight = 0;

  void add(double height, double share) {
    if (std::isnan(height)) return;
    sum += share * height;
    weight += share;
  }
  /// NaN if there are none.
  [[nodiscard]] double mean() const { return weight > 0 ? sum / weight : no_ground; }
};

/// For each hole, the nearest ground on each of its four sides, weighted so that a plane stays one.
SpanGrid<MeanHeight> ground_across_holes(const Footprint& brush,
                                         const SpanGrid<EditedSample>& samples) {
  const GridSpan& span = samples.span;
  SpanGrid<MeanHeight> means(span);
  for (const int axis : {0, 1}) {
    for (int line = span.first[1 - axis]; line <= span.last[1 - axis]; ++line) {
      for (const int step : {1, -1}) {
        double height = no_ground;
        int distance = 0;
        glm::ivec2 at(line);
        for (at[axis] = step > 0 ? span.first[axis] : span.last[axis]; span.holds(at);
             at[axis] += step) {
          ++distance;
          if (!samples[at].is_hole) {
            height = brush.placed().height(samples[at]);
            distance = 0;
          } else if (brush.looks_along(at, axis)) {
            means[at].add(height, 1.0 / distance);
          }
        }
      }
    }
  }
  return means;
}

}  // namespace

SampleBox TerrainEditor::dig(const Crater& crater) {
  check_finite("depth", crater.depth);
  check_finite("rim", crater.rim);
  static_cast<void>(Footprint(terrain_, {crater.centre, crater.radius}));
  const Footprint whole(terrain_, {crater.centre, crater.radius * (1 + rim_reach)});
  return whole.move_ground([&](glm::ivec2 at, double height) {
    const double radii = whole.distance(at) * (1 + rim_reach);
    return height - crater.depth * std::max(1 - radii * radii, 0.0) +
           crater.rim * ease_down(std::abs(radii - 1) / rim_reach);
  });
}

SampleBox TerrainEditor::raise(const Brush& brush, double metres) {
  check_finite("rise", metres);
  const Footprint footprint(terrain_, brush);
  return footprint.move_ground(
      [&](glm::ivec2 at, double height) { return height + metres * footprint.weight(at); });
}

SampleBox TerrainEditor::flatten(const Brush& brush, double height, double strength) {
  check_finite("height", height);
  const Footprint footprint(terrain_, brush, strength);
  return footprint.move_ground(
      [&](glm::ivec2 at, double old) { return mix_heights(old, height, footprint.weight(at)); });
}

SampleBox TerrainEditor::smooth(const Brush& brush, double strength) {
  const Footprint footprint(terrain_, brush, strength);
  const PlacedSamples& placed = footprint.placed();
  EditDraft draft(placed.field());
  draft.reshape(footprint.span(), [&](const GridSpan& part, SpanGrid<EditedSample>& samples) {
    const SpanGrid<EditedSample> before =
        draft.before().samples(part.grown(1).within(placed.field().all_samples()));
    part.each([&](glm::ivec2 at) {
      const double weight = footprint.weight(at);
      if (weight == 0 || samples[at].is_hole) return;
      const glm::ivec2 reach(footprint.looks_along(at, 0), footprint.looks_along(at, 1));
      MeanHeight around;
      GridSpan{at - reach, at + reach}.each(
          [&](glm::ivec2 next) { around.add(placed.height(before[next]), 1); });
      placed.set_height(samples[at], mix_heights(placed.height(before[at]), around.mean(), weight));
    });
  });
  return draft.commit();
}

SampleBox TerrainEditor::paint(const Brush& brush, int layer, double strength) {
  const Footprint footprint(terrain_, brush, strength);
  const size_t layers = footprint.placed().need_paint();
  if (layer < 0 || static_cast<size_t>(layer) >= layers) {
    fail("{}: its layers of paint are numbered from 0 to {}, so there is no layer {}.",
         terrain_.data().name, layers - 1, layer);
  }
  EditDraft draft(footprint.placed().field());
  draft.repaint(footprint.span(), [&](const GridSpan& part, SpanGrid<PaintWeights>& weights) {
    part.each([&](glm::ivec2 at) {
      constexpr int whole = 1024;
      const int share = nearest_int(footprint.weight(at) * whole);
      if (share == 0) return;
      std::array<int, max_splat_layers> amounts{};
      for (size_t i = 0; i < layers; ++i) amounts[i] = weights[at][i] * (whole - share);
      amounts[layer] += 255 * share;
      weights[at] = normalised_weights(amounts);
    });
  });
  return draft.commit();
}

SampleBox TerrainEditor::cut_hole(const Brush& brush) {
  const Footprint footprint(terrain_, brush);
  return footprint.move_ground(
      [&](glm::ivec2 at, double height) { return footprint.covers(at) ? no_ground : height; });
}

SampleBox TerrainEditor::fill_hole(const Brush& brush) {
  const Footprint footprint(terrain_, brush);
  const PlacedSamples& placed = footprint.placed();
  EditDraft draft(placed.field());
  std::optional<SpanGrid<MeanHeight>> across;
  draft.reshape(footprint.span(), [&](const GridSpan& part, SpanGrid<EditedSample>& samples) {
    part.each([&](glm::ivec2 at) {
      EditedSample& sample = samples[at];
      if (!sample.is_hole || !footprint.covers(at)) return;
      if (sample.now != HeightWords::unknown) {
        sample.is_hole = false;
        return;
      }
      if (!across) {
        const GridSpan around = footprint.span().grown(1).within(placed.field().all_samples());
        across = ground_across_holes(footprint, draft.before().samples(around));
      }
      placed.set_height(sample, (*across)[at].mean());
    });
  });
  return draft.commit();
}

}  // namespace talus
