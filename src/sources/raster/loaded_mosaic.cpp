#include "sources/raster/loaded_mosaic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "geometry/fill.h"
#include "geometry/interpolate.h"
#include "geometry/pixel_shapes.h"
#include "sources/raster/add_geoid.h"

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

/// The pixels of `window` that are zero, as is every valid pixel round them.
std::vector<glm::ivec2> level_zeros(const Mosaic& mosaic, const Window& window,
                                    const Grid<float>& heights) {
  std::vector<glm::ivec2> pixels;
  if (std::ranges::count(heights.values(), 0.0F) == 0) return pixels;
  const Grid<float> wider = mosaic.read(window.grown(1));
  for (int y = 0; y < window.height; ++y) {
    for (int x = 0; x < window.width; ++x) {
      bool is_level = heights(x, y) == 0;
      for (int i = 0; i < 9 && is_level; ++i)
        is_level = !(std::abs(wider(x + i % 3, y + i / 3)) > 0);
      if (is_level) pixels.emplace_back(x, y);
    }
  }
  return pixels;
}

}  // namespace

LoadedMosaic::LoadedMosaic(const PlacedMosaic& placed, const Window& window, Setup setup)
    : placed_(&placed),
      setup_(std::move(setup)),
      per_step_(glm::inverse(placed.mosaic().grid().steps)) {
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
  weighted_ = read(window_, &sea_);
  if (placed.blend_pixels() > 0) {
    const int width = placed.blend_pixels();
    const Grid<float> wide = fade_from_voids(read(window_.grown(width)), width);
    opacity_ = {window_.width, window_.height};
    for (int y = 0; y < window_.height; ++y)
      std::copy_n(&wide(width, y + width), window_.width, &opacity_(0, y));
  }
  if (!has_nan(weighted_)) return;
  valid_ = {window_.width, window_.height};
  std::ranges::transform(weighted_.values(), valid_.values().begin(),
                         [](float height) { return !std::isnan(height); });
}

Window LoadedMosaic::always_read(const PlacedMosaic& placed, const Window& window) {
  // One more, to tell whether the sea is level.
  return window.empty() ? window : window.grown(mosaic_margin + placed.blend_pixels() + 1);
}

void LoadedMosaic::fill() const {
  if (has_filled()) return;
  weight_ = {window_.width, window_.height, 1};
  small_voids_ = {window_.width, window_.height};
  glm::ivec2 low(window_.width, window_.height);
  glm::ivec2 high(-1);
  for (int y = 0; y < window_.height; ++y) {
    const std::span<const uint8_t> row = valid_.row(y);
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
  const Grid<float> heights = around.empty() ? Grid<float>() : read(around);
  const glm::ivec2 corner(voids.x - around.x, voids.y - around.y);
  const glm::ivec2 size(voids.width, voids.height);
  const Filled filled =
      fill_part(heights, anchor + glm::ivec2(around.x, around.y), distance, corner, size);
  const Grid<uint8_t> small = small_voids(heights, distance, corner, size);
  for (int y = 0; y < voids.height; ++y) {
    std::ranges::copy(filled.weighted.row(y), &weighted_(low.x, low.y + y));
    std::ranges::copy(filled.weight.row(y), &weight_(low.x, low.y + y));
    std::ranges::copy(small.row(y), &small_voids_(low.x, low.y + y));
  }
}

Grid<float> LoadedMosaic::read(const Window& window, Grid<float>* sea) const {
  Grid<float> heights = placed_->mosaic().read(window, reach_);
  if (placed_->is_cropped()) cut_to_area(window, heights);
  std::vector<glm::ivec2> level_sea;
  if (setup_.beneath) level_sea = level_zeros(placed_->mosaic(), window, heights);
  if (placed_->geoid() != nullptr) add_geoid(*placed_, window, heights);
  if (!level_sea.empty()) uncover_sea_floor(window, level_sea, heights, sea);
  return heights;
}

void LoadedMosaic::uncover_sea_floor(const Window& window, std::span<const glm::ivec2> level_sea,
                                     Grid<float>& heights, Grid<float>* sea) const {
  constexpr float least_depth = 1;
  std::vector<glm::dvec2> positions;
  positions.reserve(level_sea.size());
  for (const glm::ivec2 pixel : level_sea)
    positions.push_back(position_of(glm::ivec2(window.x, window.y) + pixel));
  const std::vector<float> floors = setup_.beneath(positions);
  if (sea != nullptr) *sea = {window.width, window.height, NAN};
  for (size_t i = 0; i < level_sea.size(); ++i) {
    float& height = heights(level_sea[i].x, level_sea[i].y);
    if (!(floors[i] < height - least_depth)) continue;
    if (sea != nullptr) (*sea)(level_sea[i].x, level_sea[i].y) = height;
    height = NAN;
  }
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

glm::dvec2 LoadedMosaic::position_of(glm::ivec2 pixel) const {
  glm::dvec2 point = placed_->mosaic().anchor() + glm::dvec2(pixel);
  if (to_view_) {
    point = to_view_->at(point);
  } else {
    placed_->grid_to_view({&point, 1});
  }
  return {point.x - setup_.shift, point.y};
}

double LoadedMosaic::position_error(const Box2& box) const {
  const double error = setup_.pixel * placed_->mosaic().misalignment(window_) +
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
  position.x += setup_.shift;
  return from_view_ ? from_view_->at(position) : per_step_ * position - placed_->mosaic().phase();
}

bool LoadedMosaic::is_within_reach(glm::dvec2 position) const {
  position.x += setup_.shift;
  return std::ranges::any_of(placed_->footprints(), [position](const Footprint& footprint) {
    return footprint.reach.contains(position);
  });
}

glm::dvec2 LoadedMosaic::to_grid(glm::dvec2 position) const {
  const bool in_reach =
      !from_view_ || placed_->reach().contains({position.x + setup_.shift, position.y});
  return in_reach ? to_grid_anywhere(position) : glm::dvec2(std::nan(""));
}

void LoadedMosaic::row_to_grid(glm::dvec2 first, double step, std::span<double> x,
                               std::span<double> y) const {
  if (from_view_) {
    from_view_->row({first.x + setup_.shift, first.y}, step, x, y);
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

inline int LoadedMosaic::valid_corners(const Spot& spot) const {
  if (!has_voids()) return 4;
  const uint8_t* south = &valid_(spot.x, spot.y);
  const uint8_t* north = south + valid_.width();
  return south[0] + south[1] + north[0] + north[1];
}

inline float LoadedMosaic::height_between(const Spot& spot) const {
  const auto [x, y, past] = spot;
  if (!setup_.smooth || x < 1 || y < 1 || x + 2 >= window_.width || y + 2 >= window_.height)
    return bilinear(weighted_, x, y, past);
  if (curves_at_ != glm::ivec2(x, y)) {
    curves_at_ = {x, y};
    for (int i = 0, row = y - 1; i < 4; ++i, ++row)
      curves_[i] =
          MonotoneCubic({known(x - 1, row), known(x, row), known(x + 1, row), known(x + 2, row)});
  }
  const auto row = [&, across = past.x](int i) { return curves_[i].at(across); };
  return MonotoneCubic({row(0), row(1), row(2), row(3)}).at(past.y);
}

bool LoadedMosaic::is_measured(glm::dvec2 grid) const {
  const std::optional<Spot> spot = spot_of(grid, 0);
  return spot && (!has_voids() || valid_(spot->nearest().x, spot->nearest().y) != 0);
}

bool LoadedMosaic::is_beside_data(glm::dvec2 grid) const {
  const std::optional<Spot> spot = spot_of(grid, 0);
  return spot && valid_corners(*spot) > 0;
}

bool LoadedMosaic::is_in_small_void(glm::dvec2 grid) const {
  const std::optional<Spot> spot = has_filled() ? spot_of(grid, 0) : std::nullopt;
  return spot && small_voids_(spot->nearest().x, spot->nearest().y) != 0;
}

float LoadedMosaic::sea_over(glm::dvec2 grid) const {
  const std::optional<Spot> spot = sea_.empty() ? std::nullopt : spot_of(grid, 0);
  return spot ? sea_(spot->nearest().x, spot->nearest().y) : NAN;
}

LoadedMosaic::Sample LoadedMosaic::sample(glm::dvec2 grid) const {
  const std::optional<Spot> spot = spot_of(grid, 0);
  if (!spot) return {};
  if (valid_corners(*spot) == 4) return {height_between(*spot), 1};
  fill();
  const auto [x, y, past] = *spot;
  return {bilinear(weighted_, x, y, past), bilinear(weight_, x, y, past)};
}

void LoadedMosaic::measured_heights(std::span<const double> x, std::span<const double> y,
                                    std::span<float> heights) const {
  for (size_t i = 0; i < heights.size(); ++i) {
    const std::optional<Spot> spot = spot_of({x[i], y[i]}, 0);
    heights[i] = spot && valid_corners(*spot) == 4 ? height_between(*spot) : NAN;
  }
}

glm::dmat2 LoadedMosaic::gradients(glm::dvec2 position, glm::dvec2 grid) const {
  const std::optional<Spot> spot = spot_of(grid, 1);
  if (!spot) return {glm::dvec2(0), glm::dvec2(0)};
  const auto [x, y, past] = *spot;
  const bool near_voids =
      has_voids() && valid_corners({x - 1, y - 1}) + valid_corners({x + 1, y - 1}) +
                             valid_corners({x - 1, y + 1}) + valid_corners({x + 1, y + 1}) <
                         16;
  if (near_voids) fill();
  glm::dmat2 along_grid(central_difference(weighted_, x, y, past), glm::dvec2(0));
  if (near_voids) {
    const glm::ivec2 nearest = spot->nearest();
    if (valid_(nearest.x, nearest.y) == 0) {
      along_grid[1] = central_difference(weight_, x, y, past);
    } else {
      along_grid[0] = slope_within_data(weighted_, valid_, nearest).value_or(along_grid[0]);
    }
  }
  return glm::transpose(from_view_ ? from_view_->derivative({position.x + setup_.shift, position.y})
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
    add_geoid(*placed_, window_, undulations_);
  }
  const Spot spot = spot_of(grid, 0).value_or(Spot());
  const float smooth = bilinear(undulations_, spot.x, spot.y, spot.past);
  const glm::ivec2 nearest = spot.nearest();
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
    if (setup_.shift != 0) {
      for (double& x : xs) x -= setup_.shift;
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
  std::vector<Crease> creases;
  const auto add = [&](const glm::dvec3& point, bool is_narrow, double steepest) {
    glm::dvec2 place = point;
    const std::optional<Spot> spot = spot_of(place, 0);
    if (!spot) return;
    Crease crease{.height = static_cast<float>(point.z), .is_narrow = is_narrow};
    for (int corner = 0; corner < 4; ++corner) {
      const glm::ivec2 side(corner & 1, corner >> 1);
      const float rise = crease.height - known(spot->x + side.x, spot->y + side.y);
      const double apart = glm::distance(spot->past, glm::vec2(side)) * mosaic.pixel_metres().x;
      // A wall is left to the pixels, which make it a slope one step wide.
      if (!is_narrow && std::abs(rise) >= steepest * apart) return;
      crease.on_rim = crease.on_rim || std::isnan(rise);
    }
    if (to_view_) {
      place = to_view_->at(place);
    } else {
      placed_->grid_to_view({&place, 1});
    }
    crease.position = {place.x - setup_.shift, place.y};
    if (placed_->keeps(place)) creases.push_back(crease);
  };
  for (const Mosaic::Member& member : mosaic.members()) {
    const Window part = member.window.intersection(window_);
    if (part.empty()) continue;
    const glm::ivec2 corner(member.window.x, member.window.y);
    const MissedPoints missed =
        member.file->missed_points({part.x - corner.x, part.y - corner.y, part.width, part.height});
    const glm::dvec3 to_grid(mosaic.anchor() + glm::dvec2(corner), 0);
    for (const glm::dvec3& point : missed.creases) add(point + to_grid, false, missed.steepest);
    for (const glm::dvec3& point : missed.narrows) add(point + to_grid, true, missed.steepest);
  }
  return creases;
}

std::vector<glm::ivec2> LoadedMosaic::edges_of_flats() const {
  // As the files have them, since a geoid tilts what was level.
  Grid<float> heights = placed_->mosaic().read(window_);
  for (size_t i = 0; i < valid_.values().size(); ++i) {
    if (valid_.values()[i] == 0) heights.values()[i] = std::numeric_limits<float>::quiet_NaN();
  }
  std::vector<glm::ivec2> pixels = talus::edges_of_flats(heights);
  for (glm::ivec2& pixel : pixels) pixel += glm::ivec2(window_.x, window_.y);
  return pixels;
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
        const glm::dvec2 at(xs[x] - setup_.shift, ys[x]);
        const bool is_sea =
            !sea_.empty() && !std::isnan(sea_(part.x - window_.x + x, y - window_.y));
        count += static_cast<int>(row[x] == 0 && !is_sea && box.contains(at) && at.x < box.high.x &&
                                  at.y < box.high.y && placed_->keeps({xs[x], ys[x]}));
      }
    }
  }
  return count;
}

}  // namespace talus
