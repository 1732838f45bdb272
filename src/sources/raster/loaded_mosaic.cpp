#include "sources/raster/loaded_mosaic.h"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "geometry/fill.h"
#include "geometry/rasterise/creases.h"

namespace talus {
namespace {

/// In pixels. On a step of 100 m from one pixel to the next, it comes to a millimetre of height.
constexpr double warp_tolerance = 1e-5;
constexpr int64_t few_pixels = 256;
constexpr double warp_block = 128;
/// Bilinear gradients look this many pixels beyond the box.
constexpr int mosaic_margin = 3;

bool has_nan(const Grid<float>& heights) {
  for (int y = 0; y < heights.height(); ++y) {
    int unordered = 0;
    for (const float height : heights.row(y)) unordered |= static_cast<int>(std::isnan(height));
    if (unordered != 0) return true;
  }
  return false;
}

inline float bilinear(const Grid<float>& grid, int x, int y, glm::vec2 past) {
  const float* south = &grid(x, y);
  const float* north = south + grid.width();
  const float low = south[0] + past.x * (south[1] - south[0]);
  const float high = north[0] + past.x * (north[1] - north[0]);
  return low + past.y * (high - low);
}

glm::dvec2 central_difference(const Grid<float>& grid, int x, int y, glm::vec2 past) {
  return glm::dvec2(bilinear(grid, x + 1, y, past) - bilinear(grid, x - 1, y, past),
                    bilinear(grid, x, y + 1, past) - bilinear(grid, x, y - 1, past)) /
         2.0;
}

/// Beside a void, the slope from valid pixels alone. Otherwise a vertex on the rim would spread the
/// fill's slope over its triangles, however large. Nothing where there is no void beside the pixel.
std::optional<glm::dvec2> slope_within_data(const Grid<float>& heights, const Grid<uint8_t>& valid,
                                            glm::ivec2 at) {
  const glm::ivec2 before(valid(at.x - 1, at.y), valid(at.x, at.y - 1));
  const glm::ivec2 after(valid(at.x + 1, at.y), valid(at.x, at.y + 1));
  if (before + after == glm::ivec2(2)) return std::nullopt;
  return glm::dvec2(heights(at.x + after.x, at.y) - heights(at.x - before.x, at.y),
                    heights(at.x, at.y + after.y) - heights(at.x, at.y - before.y)) /
         glm::dvec2(glm::max(before + after, 1));
}

/// Rises from 0 at the voids of `heights` to 1 at `width` pixels from them.
Grid<float> fade_from_voids(const Grid<float>& heights, int width) {
  // A chamfer distance, in thirds of a pixel.
  Grid<int> thirds(heights.width() + 2, heights.height() + 2, 3 * width);
  for (const int step : {1, -1}) {
    for (int j = 1; j <= heights.height(); ++j) {
      for (int i = 1; i <= heights.width(); ++i) {
        const int x = step > 0 ? i : heights.width() + 1 - i;
        const int y = step > 0 ? j : heights.height() + 1 - j;
        thirds(x, y) =
            std::isnan(heights(x - 1, y - 1))
                ? 0
                : std::min({thirds(x, y), thirds(x - step, y) + 3, thirds(x, y - step) + 3,
                            thirds(x - 1, y - step) + 4, thirds(x + 1, y - step) + 4});
      }
    }
  }
  Grid<float> fade(heights.width(), heights.height());
  for (int y = 0; y < fade.height(); ++y) {
    for (int x = 0; x < fade.width(); ++x) {
      fade(x, y) = glm::smoothstep(0.0F, 3.0F * static_cast<float>(width),
                                   static_cast<float>(thirds(x + 1, y + 1)));
    }
  }
  return fade;
}

}  // namespace

LoadedMosaic::LoadedMosaic(const PlacedMosaic& placed, const Box2& box, double shift, double pixel)
    : placed_(&placed),
      shift_(shift),
      pixel_(pixel),
      per_step_(glm::inverse(placed.mosaic().grid().steps)) {
  const Window window = placed.window_of(box);
  if (window.empty()) return;
  if (!placed.is_affine()) {
    // This is based on the mosaic's own pixel size, so that every box gets the same warp blocks.
    const double usual = placed.usual_pixel();
    // A coarse raster under a fine one has few pixels here, and its tolerance would swamp the
    // other's.
    if (window.width * int64_t{window.height} > few_pixels)
      to_view_.emplace([&placed](std::span<glm::dvec2> points) { placed.grid_to_view(points); },
                       warp_block, warp_tolerance * usual);
    from_view_.emplace([&placed](std::span<glm::dvec2> points) { placed.view_to_grid(points); },
                       warp_block * usual, warp_tolerance);
  }
  window_ = window.grown(mosaic_margin);
  first_ = placed.mosaic().anchor() + glm::dvec2(window_.x, window_.y);
  weighted_ = read(window_);
  if (placed.blend_pixels() > 0) {
    const int width = placed.blend_pixels();
    const Grid<float> wide = fade_from_voids(read(window_.grown(width)), width);
    opacity_ = {window_.width, window_.height};
    for (int y = 0; y < window_.height; ++y)
      std::copy_n(&wide(width, y + width), window_.width, &opacity_(0, y));
  }
  if (has_nan(weighted_)) fill();
}

Window LoadedMosaic::always_read(const PlacedMosaic& placed, const Box2& box) {
  const Window window = placed.window_of(box);
  return window.empty() ? window : window.grown(mosaic_margin + placed.blend_pixels());
}

void LoadedMosaic::fill() {
  valid_ = {window_.width, window_.height};
  weight_ = {window_.width, window_.height, 1};
  glm::ivec2 low(window_.width, window_.height);
  glm::ivec2 high(-1);
  for (int y = 0; y < window_.height; ++y) {
    const std::span<uint8_t> row = valid_.row(y);
    std::ranges::transform(weighted_.row(y), row.begin(),
                           [](float height) { return !std::isnan(height); });
    const auto first = std::ranges::find(row, 0);
    if (first == row.end()) continue;
    low = glm::min(low, {first - row.begin(), y});
    high = glm::max(high, {row.rend() - std::find(row.rbegin(), row.rend(), 0) - 1, y});
  }

  const int distance = placed_->fill_distance();
  const Window voids{window_.x + low.x, window_.y + low.y, high.x - low.x + 1, high.y - low.y + 1};
  const PixelGrid& grid = placed_->mosaic().grid();
  const Window around = voids.grown(distance).intersection({0, 0, grid.width, grid.height});
  // Only the place within the pyramid's top samples matters, and that keeps the numbers small.
  const glm::ivec2 anchor(glm::mod(placed_->mosaic().anchor(), 4096.0));
  const Filled filled = fill_part(
      around.empty() ? Grid<float>() : read(around), anchor + glm::ivec2(around.x, around.y),
      distance, {voids.x - around.x, voids.y - around.y}, {voids.width, voids.height});
  for (int y = 0; y < voids.height; ++y) {
    std::ranges::copy(filled.weighted.row(y), &weighted_(low.x, low.y + y));
    std::ranges::copy(filled.weight.row(y), &weight_(low.x, low.y + y));
  }
}

Grid<float> LoadedMosaic::read(const Window& window) const {
  Grid<float> heights = placed_->mosaic().read(window);
  if (placed_->is_cropped()) cut_to_area(window, heights);
  if (placed_->geoid() != nullptr) add_geoid(window, heights);
  return heights;
}

void LoadedMosaic::cut_to_area(const Window& window, Grid<float>& heights) const {
  std::vector<double> xs(window.width);
  std::vector<double> ys(window.width);
  for (int y = 0; y < window.height; ++y) {
    row_positions(window.x, window.y + y, xs, ys);
    for (int x = 0; x < window.width; ++x) {
      if (!placed_->keeps({xs[x], ys[x]})) heights(x, y) = std::numeric_limits<float>::quiet_NaN();
    }
  }
}

void LoadedMosaic::add_geoid(const Window& window, Grid<float>& heights) const {
  // A geoid is so smooth that values 250 m apart give it to about a millimetre.
  const double pixel_metres = placed_->usual_pixel() * 111e3;
  int stride = 1;
  while (stride < 64 && 2 * stride * pixel_metres <= 250) stride *= 2;
  const glm::dvec2 first = placed_->mosaic().anchor() + glm::dvec2(window.x, window.y);
  const glm::ivec2 lead(glm::mod(first, double(stride)));

  // Only nodes beside valid pixels are asked for: a regional grid may end where the data does.
  Grid<float> nodes((lead.x + window.width) / stride + 2, (lead.y + window.height) / stride + 2);
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      if (std::isnan(heights(x, y))) continue;
      const glm::ivec2 low = (lead + glm::ivec2(x, y)) / stride;
      const glm::ivec2 high = (lead + glm::ivec2(x, y) + stride - 1) / stride;
      nodes(low.x, low.y) = nodes(high.x, low.y) = nodes(low.x, high.y) = nodes(high.x, high.y) = 1;
    }
  }
  for (int y = 0; y < nodes.height(); ++y) {
    std::vector<glm::dvec2> places;
    for (int x = 0; x < nodes.width(); ++x) {
      if (nodes(x, y) != 0) places.push_back(first + glm::dvec2(glm::ivec2(x, y) * stride - lead));
    }
    placed_->grid_to_view(places);
    const std::vector<double> metres = placed_->geoid()->undulations(as_lon_lat(places));
    auto next = metres.begin();
    for (float& node : nodes.row(y)) node = node != 0 ? static_cast<float>(*next++) : 0;
  }
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      const glm::ivec2 at = lead + glm::ivec2(x, y);
      heights(x, y) +=
          bilinear(nodes, at.x / stride, at.y / stride, glm::vec2(at % stride) / float(stride));
    }
  }
}

double LoadedMosaic::position_error(const Box2& box) const {
  const double error = pixel_ * placed_->mosaic().misalignment(window_) +
                       (to_view_ ? placed_->usual_pixel() * warp_tolerance : 0);
  if (window_.width * int64_t{window_.height} > few_pixels) return error;
  bool has_pixel = false;
  visit_rows([&](std::span<double> xs, std::span<double> ys, std::span<float> /*heights*/) {
    for (size_t i = 0; i < xs.size(); ++i)
      has_pixel = has_pixel || box.grown(error).contains({xs[i], ys[i]});
  });
  return has_pixel ? error : 0;
}

glm::dvec2 LoadedMosaic::to_grid_anywhere(glm::dvec2 position) const {
  position.x += shift_;
  return from_view_ ? from_view_->at(position) : per_step_ * position - placed_->mosaic().phase();
}

glm::dvec2 LoadedMosaic::to_grid(glm::dvec2 position) const {
  const bool in_reach = !from_view_ || placed_->reach().contains({position.x + shift_, position.y});
  return in_reach ? to_grid_anywhere(position) : glm::dvec2(std::nan(""));
}

void LoadedMosaic::row_to_grid(glm::dvec2 first, double step, std::span<double> x,
                               std::span<double> y) const {
  if (from_view_) {
    from_view_->row({first.x + shift_, first.y}, step, x, y);
    return;
  }
  for (int i = 0; i < std::ssize(x); ++i) {
    const glm::dvec2 grid = to_grid_anywhere({first.x + i * step, first.y});
    x[i] = grid.x;
    y[i] = grid.y;
  }
}

inline std::optional<LoadedMosaic::Spot> LoadedMosaic::spot_of(glm::dvec2 grid, int margin) const {
  const glm::dvec2 at = grid - first_;
  if (!(at.x >= margin && at.y >= margin && at.x < window_.width - 1 - margin &&
        at.y < window_.height - 1 - margin)) {
    return std::nullopt;
  }
  const glm::ivec2 pixel(at);
  return Spot{pixel.x, pixel.y, glm::vec2(at - glm::dvec2(pixel))};
}

LoadedMosaic::Sample LoadedMosaic::sample(glm::dvec2 grid) const {
  const std::optional<Spot> spot = spot_of(grid, 0);
  if (!spot) return {};
  const auto [x, y, past] = *spot;
  if (!has_voids()) return {bilinear(weighted_, x, y, past), 1, true};
  const glm::ivec2 nearest = glm::ivec2(x, y) + glm::ivec2(past + 0.5F);
  return {bilinear(weighted_, x, y, past), bilinear(weight_, x, y, past),
          valid_(nearest.x, nearest.y) != 0};
}

void LoadedMosaic::measured_heights(std::span<const double> x, std::span<const double> y,
                                    std::span<float> heights) const {
  constexpr float none = std::numeric_limits<float>::quiet_NaN();
  if (has_voids()) {
    for (size_t i = 0; i < heights.size(); ++i) {
      const Sample own = sample({x[i], y[i]});
      heights[i] = own.measured ? own.weighted / own.weight : none;
    }
    return;
  }
  for (size_t i = 0; i < heights.size(); ++i) {
    const std::optional<Spot> spot = spot_of({x[i], y[i]}, 0);
    heights[i] = spot ? bilinear(weighted_, spot->x, spot->y, spot->past) : none;
  }
}

glm::dmat2 LoadedMosaic::gradients(glm::dvec2 position, glm::dvec2 grid) const {
  const std::optional<Spot> spot = spot_of(grid, 1);
  if (!spot) return {glm::dvec2(0), glm::dvec2(0)};
  const auto [x, y, past] = *spot;
  glm::dmat2 along_grid(central_difference(weighted_, x, y, past), glm::dvec2(0));
  if (has_voids()) {
    const glm::ivec2 nearest = glm::ivec2(x, y) + glm::ivec2(past + 0.5F);
    if (valid_(nearest.x, nearest.y) == 0) {
      along_grid[1] = central_difference(weight_, x, y, past);
    } else {
      along_grid[0] = slope_within_data(weighted_, valid_, nearest).value_or(along_grid[0]);
    }
  }
  return glm::transpose(from_view_ ? from_view_->derivative({position.x + shift_, position.y})
                                   : per_step_) *
         along_grid;
}

float LoadedMosaic::opacity(glm::dvec2 grid) const {
  const std::optional<Spot> spot = fades() ? spot_of(grid, 0) : std::nullopt;
  return spot ? bilinear(opacity_, spot->x, spot->y, spot->past) : 1;
}

float LoadedMosaic::undulation(glm::dvec2 grid) const {
  if (undulations_.empty()) {
    undulations_ = {window_.width, window_.height};
    for (size_t i = 0; i < valid_.values().size(); ++i) {
      if (valid_.values()[i] == 0)
        undulations_.values()[i] = std::numeric_limits<float>::quiet_NaN();
    }
    add_geoid(window_, undulations_);
  }
  const Spot spot = spot_of(grid, 0).value_or(Spot());
  const float smooth = bilinear(undulations_, spot.x, spot.y, spot.past);
  const glm::ivec2 nearest = glm::ivec2(spot.x, spot.y) + glm::ivec2(spot.past + 0.5F);
  return std::isnan(smooth) ? undulations_(nearest.x, nearest.y) : smooth;
}

void LoadedMosaic::row_positions(int x, int y, std::span<double> xs, std::span<double> ys) const {
  const glm::dvec2 first = placed_->mosaic().anchor() + glm::dvec2(x, y);
  if (to_view_) {
    to_view_->row(first, 1, xs, ys);
    return;
  }
  if (!placed_->is_affine()) {
    std::vector<glm::dvec2> points(xs.size());
    for (size_t i = 0; i < points.size(); ++i) points[i] = first + glm::dvec2(i, 0);
    placed_->grid_to_view(points);
    std::ranges::transform(points, xs.begin(), [](glm::dvec2 point) { return point.x; });
    std::ranges::transform(points, ys.begin(), [](glm::dvec2 point) { return point.y; });
    return;
  }
  const glm::dmat2 steps = placed_->mosaic().grid().steps;
  const glm::dvec2 start = first + placed_->mosaic().phase();
  const glm::dvec2 from_row = steps[1] * start.y;
  for (int i = 0; i < std::ssize(xs); ++i) {
    xs[i] = steps[0].x * (start.x + i) + from_row.x;
    ys[i] = steps[0].y * (start.x + i) + from_row.y;
  }
}

void LoadedMosaic::visit_rows(const RowVisitor& visit) const {
  const PixelGrid& grid = placed_->mosaic().grid();
  const Window part = window_.intersection({0, 0, grid.width, grid.height});
  if (part.empty()) return;
  std::vector<double> xs(part.width);
  std::vector<double> ys(part.width);
  std::vector<float> heights(part.width);
  const int left = part.x - window_.x;
  for (int y = part.y; y < part.y + part.height; ++y) {
    row_positions(part.x, y, xs, ys);
    if (shift_ != 0) {
      for (double& x : xs) x -= shift_;
    }
    std::copy_n(&weighted_(left, y - window_.y), part.width, heights.begin());
    for (int x = 0; has_voids() && x < part.width; ++x) {
      if (valid_(left + x, y - window_.y) == 0)
        heights[x] = std::numeric_limits<float>::quiet_NaN();
    }
    visit(xs, ys, heights);
  }
}

std::vector<LoadedMosaic::Crease> LoadedMosaic::creases() const {
  const Mosaic& mosaic = placed_->mosaic();
  std::vector<glm::dvec2> grid;
  std::vector<double> heights;
  for (const Mosaic::Member& member : mosaic.members()) {
    const Window part = member.window.intersection(window_);
    if (part.empty()) continue;
    const glm::ivec2 corner(member.window.x, member.window.y);
    for (const glm::dvec3& point :
         member.file->creases({part.x - corner.x, part.y - corner.y, part.width, part.height})) {
      grid.push_back(mosaic.anchor() + glm::dvec2(corner) + glm::dvec2(point));
      heights.push_back(point.z);
    }
  }
  if (grid.empty()) return {};
  std::vector<glm::dvec2> places = grid;
  if (to_view_) {
    for (glm::dvec2& place : places) place = to_view_->at(place);
  } else {
    placed_->grid_to_view(places);
  }
  std::vector<double> lifts(places.size());
  if (placed_->geoid() != nullptr) lifts = placed_->geoid()->undulations(as_lon_lat(places));

  std::vector<Crease> creases;
  for (size_t i = 0; i < grid.size(); ++i) {
    const std::optional<Spot> spot = spot_of(grid[i], 0);
    if (!spot || !placed_->keeps(places[i])) continue;
    Crease crease{places[i] - glm::dvec2(shift_, 0), static_cast<float>(heights[i] + lifts[i])};
    // A wall is left to the pixels, which make it a slope one step wide.
    bool at_wall = false;
    for (int corner = 0; corner < 4; ++corner) {
      const glm::ivec2 side(corner & 1, corner >> 1);
      if (has_voids() && valid_(spot->x + side.x, spot->y + side.y) == 0) {
        crease.on_rim = true;
        continue;
      }
      const double apart = glm::distance(spot->past, glm::vec2(side)) * mosaic.pixel_metres().x;
      at_wall =
          at_wall || std::abs(crease.height - weighted_(spot->x + side.x, spot->y + side.y)) >=
                         steepest_ground * apart;
    }
    if (!at_wall) creases.push_back(crease);
  }
  return creases;
}

int64_t LoadedMosaic::voids_in(const Box2& box) const {
  if (!has_voids()) return 0;
  int64_t count = 0;
  for (const Mosaic::Member& member : placed_->mosaic().members()) {
    const Window part = member.window.intersection(window_);
    if (part.empty()) continue;
    std::vector<double> xs(part.width);
    std::vector<double> ys(part.width);
    for (int y = part.y; y < part.y + part.height; ++y) {
      const std::span row(&valid_(part.x - window_.x, y - window_.y), part.width);
      if (std::ranges::find(row, 0) == row.end()) continue;
      row_positions(part.x, y, xs, ys);
      for (int x = 0; x < part.width; ++x) {
        const glm::dvec2 at(xs[x] - shift_, ys[x]);
        count += static_cast<int>(row[x] == 0 && box.contains(at) && at.x < box.high.x &&
                                  at.y < box.high.y && placed_->keeps({xs[x], ys[x]}));
      }
    }
  }
  return count;
}

}  // namespace talus
