#include "sources/raster/loaded_rasters.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "sources/raster/loaded_rasters_state.h"

namespace talus {
namespace {

struct SlopedPoint {
  HeightSample point;
  glm::dvec2 gradient{0};
};

/// The ground as the mosaics from `top` down give it. The first that is measured there counts; if
/// none is, each one's fill lies over those beneath by its weight.
template <bool WithGradient>
SlopedPoint composite(const LoadedRasters::State& state, size_t top, glm::dvec2 position) {
  if (top == state.loaded.size()) return {{state.outside_height, false, 0}};
  const LoadedMosaic& mosaic = state.loaded[top];
  const glm::dvec2 grid = mosaic.to_grid(position);
  const LoadedMosaic::Sample own = mosaic.sample(grid);
  const glm::dmat2 slopes = WithGradient ? mosaic.gradients(position, grid) : glm::dmat2(0.0);
  if (own.measured) {
    const float height = own.weighted / own.weight;
    SlopedPoint result{{height, true, 1},
                       (slopes[0] - slopes[1] * double{height}) / double{own.weight}};
    if (const float opacity = mosaic.opacity(grid); opacity < 1) {
      const SlopedPoint beneath = composite<WithGradient>(state, top + 1, position);
      if (!beneath.point.measured) return result;
      result.point.height = glm::mix(beneath.point.height, height, opacity);
      result.gradient = glm::mix(beneath.gradient, result.gradient, double{opacity});
    }
    return result;
  }
  const SlopedPoint beneath = composite<WithGradient>(state, top + 1, position);
  if (beneath.point.measured || own.weight == 0) return beneath;
  const float rest = 1 - own.weight;
  return {
      {own.weighted + rest * beneath.point.height, false, own.weight + rest * beneath.point.weight},
      slopes[0] - slopes[1] * double{beneath.point.height} + double{rest} * beneath.gradient};
}

/// Whether a mosaic above number `index` is measured at `position`.
bool is_hidden(const LoadedRasters::State& state, size_t index, glm::dvec2 position) {
  const PlacedMosaic& own = state.loaded[index].placed();
  for (size_t i = 0; i < index; ++i) {
    const LoadedMosaic& above = state.loaded[i];
    // Round a pole, the same pixels are met again at the next turn of longitude.
    if (&above.placed() == &own && !own.is_affine()) continue;
    if (above.sample(above.to_grid(position)).measured) return true;
  }
  return false;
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

void visit_creases(const LoadedRasters::State& state, size_t index, const Box2& box,
                   const std::function<void(const PixelRun&)>& visit) {
  const LoadedMosaic& mosaic = state.loaded[index];
  std::vector<double> xs;
  std::vector<double> ys;
  std::vector<float> heights;
  for (const auto& [position, height, on_rim] : mosaic.creases()) {
    // The rim's last step is the wall down to the ground beneath, whose pixels may be in it.
    if (!box.contains(position) || is_hidden(state, index, position) ||
        ((on_rim || mosaic.opacity(mosaic.to_grid(position)) < 1) &&
         composite<false>(state, index + 1, position).point.measured))
      continue;
    xs.push_back(position.x);
    ys.push_back(position.y);
    heights.push_back(height);
  }
  if (!xs.empty()) visit({xs, ys, heights});
}

/// Adds the fractions, from `start` to `end`, at which a coordinate passes a whole number.
void add_crossings(double from, double to, double start, double end,
                   std::vector<double>& fractions) {
  // A line along a row or column crosses the others, but none of its own kind.
  if (!(std::abs(to - from) > 1e-9 && std::abs(to - from) < 1e5)) return;
  const double first = std::ceil(std::min(from, to));
  for (int i = 0; first + i <= std::max(from, to); ++i) {
    fractions.push_back(start + (end - start) * (first + i - from) / (to - from));
  }
}

}  // namespace

LoadedRasters::LoadedRasters(std::unique_ptr<State> state) : state_(std::move(state)) {}
LoadedRasters::LoadedRasters(LoadedRasters&&) noexcept = default;
LoadedRasters& LoadedRasters::operator=(LoadedRasters&&) noexcept = default;
LoadedRasters::~LoadedRasters() = default;

HeightSample LoadedRasters::at(glm::dvec2 position) const {
  return composite<false>(*state_, 0, position).point;
}

glm::dvec2 LoadedRasters::gradient(glm::dvec2 position) const {
  const glm::dvec2 gradient = composite<true>(*state_, 0, position).gradient;
  return std::isfinite(gradient.x + gradient.y) ? gradient : glm::dvec2(0);
}

Grid<HeightSample> LoadedRasters::resample(glm::dvec2 south_west, glm::dvec2 spacing, int width,
                                           int height) const {
  Grid<HeightSample> points(width, height, {state_->outside_height, false, 0});
  if (state_->loaded.empty()) return points;
  const LoadedMosaic& top = state_->loaded.front();
  std::vector<double> columns(width);
  std::vector<double> rows(width);
  std::vector<float> heights(width);
  for (int y = 0; y < height; ++y) {
    const double north = south_west.y + y * spacing.y;
    top.row_to_grid({south_west.x, north}, spacing.x, columns, rows);
    top.measured_heights(columns, rows, heights);
    for (int x = 0; x < width; ++x) {
      points(x, y) = std::isnan(heights[x]) || top.fades()
                         ? at({south_west.x + x * spacing.x, north})
                         : HeightSample{heights[x], true, 1};
    }
  }
  return points;
}

Grid<float> LoadedRasters::undulations(glm::dvec2 south_west, glm::dvec2 spacing, int width,
                                       int height) const {
  Grid<float> metres(width, height);
  for (size_t index = 0; index < state_->loaded.size(); ++index) {
    const LoadedMosaic& mosaic = state_->loaded[index];
    for (int y = 0; y < height && mosaic.placed().geoid() != nullptr; ++y) {
      for (int x = 0; x < width; ++x) {
        const glm::dvec2 position = south_west + spacing * glm::dvec2(x, y);
        const glm::dvec2 grid = mosaic.to_grid(position);
        if (mosaic.sample(grid).measured && !is_hidden(*state_, index, position))
          metres(x, y) = mosaic.undulation(grid);
      }
    }
  }
  return metres;
}

void LoadedRasters::visit_pixels(const std::function<void(const PixelRun&)>& visit) const {
  // A centre on the border belongs to both sides, whichever way its position was rounded.
  const Box2 box = state_->box.grown(position_error());
  for (size_t index = 0; index < state_->loaded.size(); ++index) {
    const LoadedMosaic& mosaic = state_->loaded[index];
    mosaic.visit_rows([&](std::span<double> x, std::span<double> y, std::span<float> height) {
      if (index == 0 && !mosaic.fades()) {
        // Nearly every row has its pixels in one stretch, which needs no copying.
        size_t first = 0;
        size_t end = x.size();
        const auto counts = [&](size_t i) {
          return !std::isnan(height[i]) && box.contains({x[i], y[i]});
        };
        while (first < end && !counts(first)) ++first;
        while (first < end && !counts(end - 1)) --end;
        const PixelRun run{x.subspan(first, end - first), y.subspan(first, end - first),
                           height.subspan(first, end - first)};
        if (first == end) return;
        if (is_whole_within(run, box)) return visit(run);
      }
      size_t kept = 0;
      for (size_t i = 0; i < x.size(); ++i) {
        const glm::dvec2 position(x[i], y[i]);
        if (std::isnan(height[i]) ||
            !(position.x >= box.low.x && position.x <= box.high.x && position.y >= box.low.y &&
              position.y <= box.high.y) ||
            (index > 0 && is_hidden(*state_, index, position))) {
          continue;
        }
        const bool faded = mosaic.fades() && mosaic.opacity(mosaic.to_grid(position)) < 1;
        x[kept] = position.x;
        y[kept] = position.y;
        height[kept++] = faded ? at(position).height : height[i];
      }
      if (kept > 0) visit({x.first(kept), y.first(kept), height.first(kept)});
    });
    visit_creases(*state_, index, box, visit);
  }
}

double LoadedRasters::position_error() const {
  double error = 0;
  for (const LoadedMosaic& mosaic : state_->loaded)
    error = std::max(error, mosaic.position_error(state_->box));
  return error;
}

std::vector<double> LoadedRasters::bends(glm::dvec2 from, glm::dvec2 to) const {
  std::vector<double> all;
  for (size_t index = 0; index < state_->loaded.size(); ++index) {
    const LoadedMosaic& mosaic = state_->loaded[index];
    // Over so short a piece, a straight line in the view is one on the grid too.
    const int pieces = mosaic.placed().is_affine() ? 1 : 64;
    std::vector<double> fractions;
    glm::dvec2 start = mosaic.to_grid_anywhere(from);
    for (int i = 1; i <= pieces; ++i) {
      const glm::dvec2 end = mosaic.to_grid_anywhere(from + (to - from) * (double(i) / pieces));
      for (int axis = 0; axis < 2; ++axis) {
        add_crossings(start[axis], end[axis], double(i - 1) / pieces, double(i) / pieces,
                      fractions);
      }
      start = end;
    }
    if (state_->loaded.size() == 1 && !has_gaps()) {
      all = std::move(fractions);
      break;
    }
    // Only where the mosaic counts, since the box on the segment's other side may not have loaded
    // it.
    for (const double fraction : fractions) {
      const glm::dvec2 position = from + (to - from) * fraction;
      const LoadedMosaic::Sample own = mosaic.sample(mosaic.to_grid(position));
      if (own.weight > 0 &&
          (own.measured ? !is_hidden(*state_, index, position) : !at(position).measured)) {
        all.push_back(fraction);
      }
    }
  }
  std::ranges::sort(all);
  return all;
}

int64_t LoadedRasters::void_count() const {
  int64_t count = 0;
  for (const LoadedMosaic& mosaic : state_->loaded) count += mosaic.voids_in(state_->box);
  return count;
}

bool LoadedRasters::filled() const {
  return std::ranges::any_of(state_->loaded, &LoadedMosaic::has_voids);
}

bool LoadedRasters::has_gaps() const {
  const Box2& box = state_->box;
  return std::ranges::none_of(state_->loaded, [&box](const LoadedMosaic& mosaic) {
    const auto measured = [&mosaic](double x, double y) {
      return mosaic.sample(mosaic.to_grid({x, y})).measured;
    };
    return !mosaic.has_voids() && measured(box.low.x, box.low.y) &&
           measured(box.high.x, box.low.y) && measured(box.low.x, box.high.y) &&
           measured(box.high.x, box.high.y);
  });
}

}  // namespace talus
