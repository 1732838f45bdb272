#include "sources/stack/loaded_ground.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "sources/stack/loaded_layers.h"

namespace talus {
namespace {

/// Whether other pixels, of a higher source or of an earlier turn, have measured a position.
bool is_hidden(const LoadedGround::State& state, const LoadedMosaic& own, glm::dvec2 position) {
  for (const LoadedLayer& layer : state.layers) {
    for (const LoadedMosaic& above : layer.turns) {
      if (&above == &own) return false;
      // Round a pole, the same pixels are met again at the next turn of longitude.
      if (&above.placed() == &own.placed() && !own.placed().is_affine()) continue;
      if (above.is_measured(above.to_grid(position))) return true;
    }
  }
  return false;
}

/// Calls `visit` with the place of each layer, and each turn of its pixels.
template <class Visit>
void for_each_turn(const LoadedGround::State& state, Visit visit) {
  for (size_t index = 0; index < state.layers.size(); ++index) {
    for (const LoadedMosaic& pixels : state.layers[index].turns) visit(index, pixels);
  }
}

/// Without branches, so that it vectorises.
bool is_whole_within(const PixelRun& run, Box2 box) {
  int voids = 0;
  for (const float height : run.height) voids |= int{std::isnan(height)};
  // A difference that is negative has its sign bit set.
  uint64_t signs = 0;
  for (size_t i = 0; i < run.x.size(); ++i) {
    signs |= std::bit_cast<uint64_t>(run.x[i] - box.low.x) |
             std::bit_cast<uint64_t>(box.high.x - run.x[i]) |
             std::bit_cast<uint64_t>(run.y[i] - box.low.y) |
             std::bit_cast<uint64_t>(box.high.y - run.y[i]) |
             // This is zero, unless the position is not a number.
             (std::bit_cast<uint64_t>(run.x[i] * 0 + run.y[i] * 0) << 1);
  }
  return voids == 0 && signs >> 63 == 0;
}

void visit_creases(const LoadedGround::State& state, size_t index, const LoadedMosaic& mosaic,
                   std::span<const LoadedMosaic::Crease> creases, const Box2& box,
                   const PixelVisitor& visit) {
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<float> heights;
  bool are_narrow = false;
  const auto flush = [&] {
    if (!xs.empty()) visit({xs, ys, heights, state.layers[index].rank, are_narrow});
    xs.clear();
    ys.clear();
    heights.clear();
  };
  for (const auto& [position, height, on_rim, is_narrow] : creases) {
    if (is_narrow != are_narrow) flush();
    are_narrow = is_narrow;
    if (!box.contains(position) || is_hidden(state, mosaic, position)) continue;
    // Unless the ground beneath comes up to meet the rim, the rim's last step is the wall down to
    // it.
    const bool is_met = state.layers[index].source->widest_join > 0 && on_rim &&
                        is_joined_from_above(state, index + 1, position);
    if (((on_rim && !is_met) || mosaic.opacity(mosaic.to_grid(position)) < 1) &&
        composite_height(state, index + 1, position).measured()) {
      continue;
    }
    xs.push_back(position.x);
    ys.push_back(position.y);
    heights.push_back(height);
  }
  flush();
}

/// Keeps the pixels of a row that count, at the heights that the ground has there, and returns how
/// many there are.
size_t keep_visible(const LoadedGround::State& state, size_t index, const LoadedMosaic& mosaic,
                    const Box2& box, const std::array<std::span<double>, 2>& positions,
                    std::span<float> heights) {
  size_t kept = 0;
  for (size_t i = 0; i < heights.size(); ++i) {
    const glm::dvec2 position(positions[0][i], positions[1][i]);
    if (std::isnan(heights[i]) || !box.contains(position) || is_hidden(state, mosaic, position))
      continue;
    float height = heights[i];
    const bool is_faded = mosaic.fades() && mosaic.opacity(mosaic.to_grid(position)) < 1;
    if (is_faded || index > 0) {
      const HeightSample ground = composite_height(state, 0, position);
      if (is_faded || ground.is_in_join()) height = ground.height;
    }
    positions[0][kept] = position.x;
    positions[1][kept] = position.y;
    heights[kept++] = height;
  }
  return kept;
}

/// Adds the fractions, from `start` to `end`, at which a coordinate passes a whole number. Of the
/// numbers that `is_needed` does not accept, it takes every eighth.
template <class IsNeeded>
void add_crossings(double from, double to, double start, double end, const IsNeeded& is_needed,
                   std::vector<double>& fractions) {
  // A line along a row or column crosses the others, but none of its own kind.
  if (!(std::abs(to - from) > 1e-9 && std::abs(to - from) < 1e5)) return;
  const double first = std::ceil(std::min(from, to));
  for (int i = 0; first + i <= std::max(from, to); ++i) {
    const double share = (first + i - from) / (to - from);
    if (static_cast<int64_t>(first + i) % 8 == 0 || is_needed(share))
      fractions.push_back(start + (end - start) * share);
  }
}

/// Where a segment crosses the rows and columns of pixel centres. Away from data, a few of those
/// do.
std::vector<double> crossings_of(const LoadedMosaic& mosaic, glm::dvec2 from, glm::dvec2 to) {
  // Over so short a piece, a straight line in the view is one on the grid too.
  const int pieces = mosaic.placed().is_affine() ? 1 : 64;
  std::vector<double> fractions;
  glm::dvec2 start = mosaic.to_grid_anywhere(from);
  for (int i = 1; i <= pieces; ++i) {
    const glm::dvec2 end = mosaic.to_grid_anywhere(from + (to - from) * (double(i) / pieces));
    const auto is_needed = [&](double share) {
      return mosaic.is_beside_data(start + (end - start) * share);
    };
    for (int axis = 0; axis < 2; ++axis) {
      add_crossings(start[axis], end[axis], double(i - 1) / pieces, double(i) / pieces, is_needed,
                    fractions);
    }
    start = end;
  }
  return fractions;
}

}  // namespace

LoadedGround::LoadedGround(std::unique_ptr<State> state) : state_(std::move(state)) {}
LoadedGround::LoadedGround(LoadedGround&&) noexcept = default;
LoadedGround& LoadedGround::operator=(LoadedGround&&) noexcept = default;
LoadedGround::~LoadedGround() = default;

HeightSample LoadedGround::from_data_at(glm::dvec2 position) const {
  return composite_height(*state_, 0, position);
}

HeightSample LoadedGround::at(glm::dvec2 position) const {
  HeightSample sample = from_data_at(position);
  if (sample.weight < 1) {
    const double outside = state_->sources->outside_height(position, *state_->reach);
    sample.height += (1 - sample.weight) * static_cast<float>(outside);
  }
  return sample;
}

glm::dvec2 LoadedGround::gradient(glm::dvec2 position) const {
  const glm::dvec2 gradient = composite_gradient(*state_, position);
  return std::isfinite(gradient.x + gradient.y) ? gradient : glm::dvec2(0);
}

Grid<HeightSample> LoadedGround::resample(glm::dvec2 south_west, glm::dvec2 spacing, int width,
                                          int height) const {
  Grid<HeightSample> points(width, height);
  const LoadedLayer* top = state_->layers.empty() ? nullptr : &state_->layers.front();
  const bool is_plain = top != nullptr && !top->turns.empty() && !top->turns.front().fades();
  std::vector<double> columns(width);
  std::vector<double> rows(width);
  std::vector<float> heights(width, NAN);
  for (int y = 0; y < height; ++y) {
    const double north = south_west.y + y * spacing.y;
    if (is_plain) {
      top->turns.front().row_to_grid({south_west.x, north}, spacing.x, columns, rows);
      top->turns.front().measured_heights(columns, rows, heights);
    }
    for (int x = 0; x < width; ++x) {
      points(x, y) = !is_plain || std::isnan(heights[x])
                         ? at({south_west.x + x * spacing.x, north})
                         : HeightSample{.height = heights[x], .weight = 1, .rank = top->rank};
    }
  }
  return points;
}

bool LoadedGround::is_measured(glm::dvec2 position) const {
  return std::ranges::any_of(state_->layers, [position](const LoadedLayer& layer) {
    return layer.place_of(position).measured;
  });
}

bool LoadedGround::is_measured_by(int rank, glm::dvec2 position) const {
  const auto layer = std::ranges::find(state_->layers, rank, &LoadedLayer::rank);
  return layer != state_->layers.end() && layer->place_of(position).measured;
}

float LoadedGround::undulation(glm::dvec2 position, int rank) const {
  const auto layer = std::ranges::find(state_->layers, rank, &LoadedLayer::rank);
  if (layer == state_->layers.end() || !layer->source->stacked->geoid) return 0;
  const LoadedLayer::Place place = layer->place_of(position);
  if (place.measured && place.pixels->placed().geoid() != nullptr)
    return place.pixels->undulation(place.grid);
  return static_cast<float>(layer->source->stacked->geoid->undulation(LonLat(position)));
}

std::vector<glm::dvec3> LoadedGround::edges_of_flats() const {
  std::vector<glm::dvec3> points;
  for_each_turn(*state_, [&](size_t /*index*/, const LoadedMosaic& mosaic) {
    for (const glm::ivec2 pixel : mosaic.edges_of_flats()) {
      const glm::dvec2 position = mosaic.position_of(pixel);
      if (state_->box.contains(position) && !is_hidden(*state_, mosaic, position))
        points.emplace_back(position, at(position).height);
    }
  });
  return points;
}

void LoadedGround::visit_pixels(const PixelVisitor& visit, const PixelVisitor& visit_cloud) const {
  // A centre on the border belongs to both sides, whichever way its position was rounded.
  const Box2 box = state_->box.grown(position_error());
  for_each_turn(*state_, [&](size_t index, const LoadedMosaic& mosaic) {
    const int rank = state_->layers[index].rank;
    const bool is_on_top = index == 0 && &mosaic == state_->layers[0].turns.data();
    mosaic.visit_rows([&](std::span<double> x, std::span<double> y, std::span<float> height) {
      if (is_on_top && !mosaic.fades()) {
        // Nearly every row has its pixels in one stretch, which needs no copying.
        size_t first = 0;
        size_t end = x.size();
        const auto counts = [&](size_t i) {
          return !std::isnan(height[i]) && box.contains({x[i], y[i]});
        };
        while (first < end && !counts(first)) ++first;
        while (first < end && !counts(end - 1)) --end;
        const PixelRun run{x.subspan(first, end - first), y.subspan(first, end - first),
                           height.subspan(first, end - first), rank};
        if (first == end) return;
        if (is_whole_within(run, box)) return visit(run);
      }
      const size_t kept = keep_visible(*state_, index, mosaic, box, {x, y}, height);
      if (kept > 0) visit({x.first(kept), y.first(kept), height.first(kept), rank});
    });
    const std::vector<LoadedMosaic::Crease> creases = mosaic.creases();
    visit_creases(*state_, index, mosaic, creases, box, visit);
    if (visit_cloud && state_->layers[index].source->stacked->cloud)
      visit_creases(*state_, index, mosaic, creases, box.grown(mosaic.placed().usual_pixel() / 2),
                    visit_cloud);
  });
}

double LoadedGround::position_error() const {
  double error = 0;
  for_each_turn(*state_, [&](size_t /*index*/, const LoadedMosaic& mosaic) {
    error = std::max(error, mosaic.position_error(state_->box));
  });
  return error;
}

std::vector<double> LoadedGround::bends(glm::dvec2 from, glm::dvec2 to) const {
  const bool is_plain = !has_gaps() && state_->layers.size() == 1;
  std::vector<double> all;
  for_each_turn(*state_, [&](size_t index, const LoadedMosaic& mosaic) {
    for (const double fraction : crossings_of(mosaic, from, to)) {
      // Only where the mosaic counts, since the box on the segment's other side may not have loaded
      // it.
      const glm::dvec2 position = from + (to - from) * fraction;
      const auto counts = [&] {
        if (mosaic.is_measured(mosaic.to_grid(position)))
          return !is_hidden(*state_, mosaic, position);
        return mosaic.is_within_reach(position) && from_data_at(position).is_shaped();
      };
      if ((is_plain && state_->layers[index].turns.size() == 1) || counts())
        all.push_back(fraction);
    }
  });
  constexpr int parts = 64;
  for (int i = 1; i < parts && !is_plain; ++i) {
    const double fraction = static_cast<double>(i) / parts;
    if (from_data_at(from + (to - from) * fraction).is_shaped()) all.push_back(fraction);
  }
  std::ranges::sort(all);
  return all;
}

int64_t LoadedGround::void_count() const {
  int64_t count = 0;
  for_each_turn(*state_, [&](size_t index, const LoadedMosaic& mosaic) {
    if (state_->layers[index].source->stacked->raster) count += mosaic.voids_in(state_->box);
  });
  return count;
}

bool LoadedGround::has_gaps() const {
  const Box2& box = state_->box;
  bool is_covered = false;
  for_each_turn(*state_, [&](size_t /*index*/, const LoadedMosaic& mosaic) {
    const auto measured = [&mosaic](double x, double y) {
      return mosaic.is_measured(mosaic.to_grid({x, y}));
    };
    is_covered =
        is_covered ||
        (!mosaic.has_voids() && measured(box.low.x, box.low.y) && measured(box.high.x, box.low.y) &&
         measured(box.low.x, box.high.y) && measured(box.high.x, box.high.y));
  });
  return !is_covered;
}

bool LoadedGround::may_have_joins() const {
  return state_->layers.size() > 1 &&
         std::ranges::any_of(state_->layers, [](const LoadedLayer& layer) {
           return layer.source->widest_join > 0;
         });
}

Reach LoadedGround::reach() const {
  for_each_turn(*state_, [&](size_t /*index*/, const LoadedMosaic& mosaic) {
    widen(*state_->reach, mosaic.reach());
  });
  return *state_->reach;
}

}  // namespace talus
