#include "export/terrain_rgb/ground_on_map.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/fail.h"
#include "inputs/crs/egm96.h"
#include "store/tile_store.h"
#include "webmap/mercator.h"

namespace talus {
namespace {

/// PROJ is asked only at every so many pixels. Positions between those are interpolated, which is
/// right to about a ten-thousandth of a pixel.
int knot_step(int64_t map_side) {
  const double pixel = mercator::equator_length / static_cast<double>(map_side);
  return static_cast<int>(std::clamp(std::sqrt(5000 / pixel), 1.0, 32.0));
}

}  // namespace

GroundOnMap::GroundOnMap(std::shared_ptr<const TileStore> store, int tile_pixels,
                         uint64_t cache_bytes)
    : ground_(std::move(store), cache_bytes),
      tile_pixels_(tile_pixels),
      from_degrees_(wgs84_crs, ground_.table().crs) {
  const TerrainTable& table = ground_.table();
  const std::string name = ground_.store().name();
  if (table.frame == Frame::local && table.crs.empty()) {
    fail(
        "{}: has no CRS, so it has no place on a web map. Make it again with --source-crs, or "
        "look at it with `talus view`.",
        name);
  }
  // Web maps measure heights from the sea.
  if (table.frame == Frame::globe && table.vertical_datum == ellipsoid_datum) sea_ = egm96(name);
  bounds_ = mercator::on_map(Reprojection(table.crs, wgs84_crs).apply(table.extent));
  if (bounds_.empty()) fail("{}: lies beyond 85 degrees of latitude, where web maps end.", name);
  native_zoom_ =
      mercator::zoom_for(ground_.spacing(), tile_pixels, bounds_.centre().y, deepest_rgb_zoom);
}

HeightRange GroundOnMap::heights() const {
  const double lift = sea_ ? sea_->undulation(LonLat(bounds_.centre())) : 0;
  return {ground_.table().lowest - lift, ground_.table().highest - lift};
}

int64_t GroundOnMap::map_side(int zoom) const {
  return static_cast<int64_t>(std::ldexp(tile_pixels_, zoom));
}

PixelRect GroundOnMap::covered(int zoom) const {
  const auto side = static_cast<double>(map_side(zoom));
  const glm::dvec2 first =
      glm::max(glm::floor(mercator::to_map({bounds_.low.x, bounds_.high.y}) * side), 0.0);
  const glm::dvec2 end = glm::ceil(mercator::to_map({bounds_.high.x, bounds_.low.y}) * side);
  return {zoom, first, glm::dvec2(end.x, std::min(end.y, side)) - first};
}

int GroundOnMap::deepest_zoom_within(double pixels) const {
  const auto count = [this](int zoom) {
    const glm::dvec2 size = covered(zoom).size;
    return size.x * size.y;
  };
  int zoom = native_zoom_;
  while (map_side(zoom) > 1 && count(zoom) > pixels) --zoom;
  return zoom;
}

PixelHeights GroundOnMap::read(const PixelRect& rect, const MapSampling& sampling) const {
  PixelHeights pixels(rect.size.x, rect.size.y);
  const PixelRect own = covered(rect.zoom);
  const int64_t side = map_side(rect.zoom);
  PixelRect turn = rect;
  turn.first.x -= ((rect.end().x - own.first.x) / side + 1) * side;
  for (; turn.first.x < own.end().x; turn.first.x += side) {
    const PixelRect part = turn.within(own.first, own.end());
    if (!part.empty()) add_pixels(averaged(part, sampling), part.first - turn.first, pixels);
  }
  return pixels;
}

PixelHeights GroundOnMap::averaged(const PixelRect& rect, const MapSampling& sampling) const {
  if (rect.zoom >= sampling.zoom) return sampled(rect, sampling.levels_up);
  // In blocks, so that memory does not grow with the number of samples in a pixel.
  constexpr int block = 256;
  const PixelRect own = covered(rect.zoom + 1);
  PixelHeights pixels(rect.size.x, rect.size.y);
  for (int y = 0; y < rect.size.y; y += block) {
    for (int x = 0; x < rect.size.x; x += block) {
      const glm::ivec2 corner(x, y);
      const PixelRect finer{rect.zoom + 1, (rect.first + glm::i64vec2(corner)) * int64_t{2},
                            2 * glm::min(rect.size - corner, block)};
      const PixelRect part = finer.within(own.first, own.end());
      if (part.empty()) continue;
      PixelHeights fine(finer.size.x, finer.size.y);
      add_pixels(averaged(part, sampling), part.first - finer.first, fine);
      add_pixels(halved(fine), corner, pixels);
    }
  }
  return pixels;
}

PixelHeights GroundOnMap::sampled(const PixelRect& rect, int levels_up) const {
  // The knots stand on the zoom's own grid, so that neighbouring rectangles agree.
  const auto side = static_cast<double>(map_side(rect.zoom));
  const int step = knot_step(map_side(rect.zoom));
  const glm::ivec2 start = rect.first % int64_t{step};
  const glm::dvec2 first_knot = glm::dvec2(rect.first - glm::i64vec2(start)) + 0.5;
  const glm::ivec2 count = (start + rect.size - 1) / step + 2;
  Grid<glm::dvec2> knots(count.x, count.y);
  for (int y = 0; y < count.y; ++y) {
    const double latitude = mercator::to_degrees({0, (first_knot.y + y * step) / side}).y;
    for (int x = 0; x < count.x; ++x)
      knots(x, y) = {((first_knot.x + x * step) / side - 0.5) * 360, latitude};
  }
  from_degrees_.apply(knots.values());

  PixelHeights pixels(rect.size.x, rect.size.y);
  std::vector<glm::dvec2> between(count.x);
  std::vector<glm::dvec2> points(rect.size.x);
  std::vector<double> heights(rect.size.x);
  const auto part_way = [per_step = 1.0 / step](glm::dvec2 from, glm::dvec2 to, int steps) {
    return steps == 0 ? from : glm::mix(from, to, steps * per_step);
  };
  for (int y = 0; y < rect.size.y; ++y) {
    const auto [row, down] = std::div(start.y + y, step);
    for (int x = 0; x < count.x; ++x) between[x] = part_way(knots(x, row), knots(x, row + 1), down);
    for (int x = 0, column = 0, along = start.x; x < rect.size.x; ++x, ++along) {
      if (along == step) {
        along = 0;
        ++column;
      }
      points[x] = part_way(between[column], between[column + 1], along);
    }
    ground_.heights(points, heights, levels_up);
    for (int x = 0; x < rect.size.x; ++x) {
      if (std::isnan(heights[x])) continue;
      pixels(x, y) = {heights[x] - (sea_ ? sea_->undulation(LonLat(points[x])) : 0), 1};
    }
  }
  return pixels;
}

}  // namespace talus
