// How the sources of a stack make one ground. From the top down, the first that has measured a
// position gives its height. Beside a source, the ground beneath is lifted or lowered to meet it.
// Where no source has measured, each one's ground runs out from its rim, and the nearest counts
// most.

#include <algorithm>
#include <cmath>
#include <glm/trigonometric.hpp>

#include "core/globe.h"
#include "sources/stack/loaded_layers.h"

namespace talus {
namespace {

/// An apron's length for each metre that it falls. It is steepest half way, at 1 in 5, which leaves
/// room for the rim's own slope within 1 in 4.
constexpr double apron_run = 7.5;

/// A value with its gradient, so that one formula gives both.
struct Sloped {
  double value = 0;
  glm::dvec2 slope{0};

  Sloped(double level = 0) : value(level) {}  // NOLINT(google-explicit-constructor)
  Sloped(double level, glm::dvec2 gradient) : value(level), slope(gradient) {}
};

Sloped operator+(Sloped a, Sloped b) { return {a.value + b.value, a.slope + b.slope}; }
Sloped operator-(Sloped a, Sloped b) { return {a.value - b.value, a.slope - b.slope}; }
Sloped operator*(Sloped a, Sloped b) {
  return {a.value * b.value, a.slope * b.value + b.slope * a.value};
}
Sloped operator/(Sloped a, Sloped b) {
  return {a.value / b.value, (a.slope - b.slope * (a.value / b.value)) / b.value};
}

double value_of(double number) { return number; }
double value_of(Sloped number) { return number.value; }

template <class Number>
Number clamped(Number number, double least, double most) {
  return value_of(number) < least ? Number(least) : value_of(number) > most ? Number(most) : number;
}

/// Falls smoothly from 1 to 0 as `share` goes from 0 to 1.
template <class Number>
Number fade_out(Number share) {
  share = clamped(share, 0, 1);
  return 1 - share * share * (3 - 2 * share);
}

template <class Number>
struct Composed {
  /// The height times `presence`, which is how much of it comes from data.
  Number weighted = 0;
  Number presence = 0;
  /// Metres to that data, where an upper source may need it.
  Number distance = 0;
  /// Over how many metres it is drawn to meet a source over it.
  double join_width = 0;
  /// Its source's, if it is measured.
  double bound = INFINITY;
  int16_t rank = HeightSample::no_rank;
  bool in_small_void = false;
  float grain = INFINITY;
};

template <class Number>
struct SeenRim {
  Number distance;
  Number height;
  Number lift;
};

/// `Number` is double, or Sloped for the gradient too.
template <class Number>
class Composer {
 public:
  Composer(const LoadedGround::State& state, glm::dvec2 position)
      : state_(state), position_(position) {}

  [[nodiscard]] Composed<Number> from(size_t index) const {
    if (index == state_.layers.size()) return {};
    const LoadedLayer& layer = state_.layers[index];
    const LoadedLayer::Place place = layer.place_of(position_);
    if (place.measured) return measured(index, place);

    Composed<Number> ground = from(index + 1);
    std::optional<SeenRim<Number>> rim;
    const bool joins = layer.source->widest_join > 0 && ground.join_width > 0;
    if (joins) rim = rim_of(layer, place);
    if (rim) join(layer, *rim, ground);
    if (ground.rank == HeightSample::no_rank) {
      add_invented(index, place, joins ? &rim : nullptr, ground);
    } else if (place.pixels != nullptr) {
      const float sea = place.pixels->sea_over(place.grid);
      // What is joined to a coast must not rise out of the sea beside it.
      if (std::isfinite(ground.grain) && value_of(ground.weighted) > sea) ground.weighted = sea;
    }
    return ground;
  }

 private:
  /// The layer's own height times its weight, and that weight.
  [[nodiscard]] std::pair<Number, Number> own_sample(const LoadedLayer::Place& place) const {
    if (place.pixels == nullptr) return {0, 0};
    const LoadedMosaic::Sample own = place.pixels->sample(place.grid);
    if constexpr (std::is_same_v<Number, Sloped>) {
      const glm::dmat2 slopes = place.pixels->gradients(position_, place.grid);
      return {{own.weighted, slopes[0]}, {own.weight, slopes[1]}};
    } else {
      return {own.weighted, own.weight};
    }
  }

  [[nodiscard]] Composed<Number> measured(size_t index, const LoadedLayer::Place& place) const {
    const LoadedLayer& layer = state_.layers[index];
    const auto [weighted, weight] = own_sample(place);
    Composed<Number> own{
        weighted / weight, 1, 0, layer.source->stacked->join_width(), layer.source->stacked->bound,
        layer.rank};
    if (const double opacity = place.pixels->opacity(place.grid); opacity < 1) {
      const Composed<Number> beneath = from(index + 1);
      if (beneath.rank != HeightSample::no_rank)
        own.weighted = beneath.weighted + opacity * (own.weighted - beneath.weighted);
    }
    return own;
  }

  [[nodiscard]] std::optional<SeenRim<Number>> rim_of(const LoadedLayer& layer,
                                                      const LoadedLayer::Place& place) const {
    const Gap& gap = layer.source->rims->gap_at(place.grid, layer.traced);
    widen(*state_.reach, gap.reach);
    const auto view = [&](glm::dvec2 at) { return gap.rim.at(state_.sources->in_space(at)); };
    const std::optional<RimView> here = view(position_);
    if (!here) return std::nullopt;
    // The data reach half a pixel beyond the centres on their rim.
    const double pixel = layer.source->placed->mosaic().shortest_side();
    SeenRim<Number> rim{here->distance - pixel / 2, here->height, here->lift};
    if constexpr (std::is_same_v<Number, Sloped>) {
      glm::dvec2 steps(here->distance / 64);
      if (state_.sources->stack().on_globe()) {
        steps /= globe::metres_per_degree *
                 glm::dvec2(std::max(std::cos(glm::radians(position_.y)), 1e-3), 1);
      }
      const RimView east = view(position_ + glm::dvec2(steps.x, 0)).value_or(*here);
      const RimView north = view(position_ + glm::dvec2(0, steps.y)).value_or(*here);
      const auto slope = [&](double RimView::* part) {
        return (glm::dvec2(east.*part, north.*part) - (*here).*part) / steps;
      };
      rim.distance.slope = slope(&RimView::distance);
      rim.height.slope = slope(&RimView::height);
      rim.lift.slope = slope(&RimView::lift);
    }
    rim.distance = clamped(rim.distance, 0, INFINITY);
    return rim;
  }

  /// The difference between the sources is spread, and not their heights, so the ground beneath
  /// keeps its own shape.
  static void join(const LoadedLayer& layer, const SeenRim<Number>& rim, Composed<Number>& ground) {
    const double width = std::min(ground.join_width, layer.source->widest_join);
    const Number share = fade_out(rim.distance / width);
    if (value_of(share) == 0) return;
    const StackedSource& source = *layer.source->stacked;
    ground.weighted = ground.weighted + share * rim.lift;
    ground.join_width = std::lerp(ground.join_width, source.join_width(), value_of(share));
    // Over so long a stretch, the curve of the join sags by a quarter of the bound.
    const double straight =
        width * std::max(std::sqrt(ground.bound / (3 * std::abs(value_of(rim.lift)))), 1.0 / 12);
    const double grain = std::min(std::max(value_of(rim.distance), source.join_grain()), straight);
    ground.grain = std::min(ground.grain, static_cast<float>(grain));
  }

  /// `known_rim` is null if the rim has not been looked for yet.
  void add_invented(size_t index, const LoadedLayer::Place& place,
                    const std::optional<SeenRim<Number>>* known_rim,
                    Composed<Number>& ground) const {
    const LoadedLayer& layer = state_.layers[index];
    const SampledSource& source = *layer.source;
    auto [weighted, presence] = own_sample(place);
    const bool runs_out = source.has_apron && value_of(presence) < 1;
    const bool has_rival = value_of(presence) > 0 && (index > 0 || value_of(ground.presence) > 0);
    std::optional<SeenRim<Number>> rim;
    if (source.rims && (runs_out || has_rival))
      rim = known_rim != nullptr ? *known_rim : rim_of(layer, place);
    if (rim && runs_out) {
      const Number height = weighted + (1 - presence) * rim->height;
      presence = apron_share(source, height, rim->distance);
      weighted = presence * height;
    }
    if (value_of(presence) == 0) return;

    const Number distance = rim ? rim->distance : 0;
    const bool is_alone = value_of(ground.presence) == 0;
    const Number squared = ground.distance * ground.distance + 1e-6;
    const Number nearness =
        is_alone ? 1 : squared / (squared + distance * distance * ground.presence);
    const Number share = nearness * presence;
    ground.weighted = nearness * weighted + (1 - share) * ground.weighted;
    ground.presence = share + (1 - share) * ground.presence;
    const Number among_data = share / ground.presence;
    ground.distance = ground.distance + among_data * (distance - ground.distance);
    ground.join_width = std::lerp(ground.join_width, source.stacked->join_width(), value_of(share));
    ground.in_small_void = ground.in_small_void ||
                           (place.pixels != nullptr && place.pixels->is_in_small_void(place.grid));
  }

  [[nodiscard]] Number apron_share(const SampledSource& source, Number height,
                                   Number distance) const {
    const double shelf = source.apron_shelf();
    Number fall = height - state_.sources->outside_height(position_, *state_.reach);
    if (value_of(fall) < 0) fall = 0 - fall;
    const Number length = clamped(apron_run * fall, shelf, std::max(shelf, longest_apron));
    return fade_out((distance - shelf) / length);
  }

  const LoadedGround::State& state_;
  glm::dvec2 position_;
};

}  // namespace

LoadedLayer::Place LoadedLayer::place_of(glm::dvec2 position) const {
  Place nearest;
  double least = INFINITY;
  for (const LoadedMosaic& pixels : turns) {
    const glm::dvec2 grid = pixels.to_grid(position);
    if (pixels.is_measured(grid)) return {&pixels, grid, true};
    // Of a raster that goes most of the way round, the nearer end counts.
    const Mosaic& mosaic = pixels.placed().mosaic();
    const double from_middle = std::abs(grid.x - mosaic.anchor().x - mosaic.grid().width / 2.0);
    if (!(from_middle < least)) continue;
    least = from_middle;
    nearest = {&pixels, grid};
  }
  return nearest;
}

HeightSample composite_height(const LoadedGround::State& state, size_t first, glm::dvec2 position) {
  const Composed<double> ground = Composer<double>(state, position).from(first);
  return {static_cast<float>(ground.weighted), static_cast<float>(ground.presence), ground.grain,
          ground.rank, ground.in_small_void};
}

glm::dvec2 composite_gradient(const LoadedGround::State& state, glm::dvec2 position) {
  const Composed<Sloped> ground = Composer<Sloped>(state, position).from(0);
  if (ground.presence.value >= 1) return ground.weighted.slope;
  const double outside = state.sources->outside_height(position, *state.reach);
  return ground.weighted.slope - ground.presence.slope * outside;
}

bool is_joined_from_above(const LoadedGround::State& state, size_t first, glm::dvec2 position) {
  return Composer<double>(state, position).from(first).join_width > 0;
}

}  // namespace talus
