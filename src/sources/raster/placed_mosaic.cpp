#include "sources/raster/placed_mosaic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"

namespace talus {
namespace {

/// The longitude within 180 degrees of `middle`. Those that are already stay exactly as they are.
double unwrapped(double longitude, double middle) {
  return longitude - 360 * std::round((longitude - middle) / 360 * (1 - 1e-12));
}

Box2 moved_near(const Box2& box, double middle) {
  const glm::dvec2 shift(360 * std::round((middle - box.centre().x) / 360), 0);
  return box.empty() ? box : Box2{box.low + shift, box.high + shift};
}

}  // namespace

PlacedMosaic::PlacedMosaic(Mosaic mosaic, const MosaicView& view)
    : mosaic_(std::move(mosaic)),
      to_view_(mosaic_.grid().crs, view.crs),
      from_view_(view.crs, mosaic_.grid().crs),
      per_step_(glm::inverse(mosaic_.grid().steps)),
      wraps_(describe_crs(view.crs).geographic),
      source_in_degrees_(describe_crs(mosaic_.grid().crs).geographic),
      cut_(view.cut),
      area_(view.cut && view.wanted ? view.cut->intersection(*view.wanted)
            : view.cut              ? view.cut
                                    : view.wanted),
      geoid_(view.geoid),
      fill_distance_(view.fill_distance),
      reach_pixels_(std::max(view.fill_distance, view.least_reach)) {
  const PixelGrid& grid = mosaic_.grid();
  const std::string& name = mosaic_.name();
  // A geoid is so smooth that values 250 m apart give it to about a millimetre.
  while (geoid_ && geoid_stride_ < 64 && 2 * geoid_stride_ * mosaic_.longest_side() <= 250)
    geoid_stride_ *= 2;
  const double blend = view.blend / mosaic_.shortest_side();
  if (blend > farthest_fill)
    fail("{}: --blend must come to at most {} of its pixels.", name, farthest_fill);
  blend_pixels_ = static_cast<int>(std::round(blend));

  const Box2 extent = mosaic_.extent();
  const bool beyond_degrees =
      source_in_degrees_ && !Box2{{-540, -101}, {540, 101}}.contains(extent.centre());
  source_middle_ = extent.centre().x;
  const Box2 whole = beyond_degrees ? Box2() : box_of({0, 0, grid.width, grid.height});
  if (beyond_degrees || (whole.empty() && !area_)) {
    fail(
        "{}: its coordinates, about {:.6g}, {:.6g}, are not a place in {}. Give its true CRS with "
        "--source-crs, or with --for if other sources need that.",
        name, extent.centre().x, extent.centre().y, describe_crs(grid.crs).name);
  }
  if (wraps_ && !whole.empty())
    view_middle_ = source_in_degrees_ ? source_middle_ : whole.centre().x;
  if (area_ && area_->empty()) return;
  for (size_t i = 0; i < mosaic_.members().size(); ++i) add_footprint(i);
  if (!footprints_.empty())
    usual_pixel_ = std::exp2(std::floor(std::log2(footprints_[0].pixel) + 0.01));

  fingerprint_ =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {} {}", grid.crs, usual_pixel_, grid.steps[0].x,
                  grid.steps[0].y, grid.steps[1].x, grid.steps[1].y, mosaic_.phase().x,
                  mosaic_.phase().y, blend_pixels_, geoid_stride_, fill_distance_, reach_pixels_);
  if (cut_)
    fingerprint_ +=
        fmt::format(" {} {} {} {}", cut_->low.x, cut_->low.y, cut_->high.x, cut_->high.y);
}

bool PlacedMosaic::keeps(glm::dvec2 position) const {
  if (!cut_) return true;
  // The slack keeps pixels that lie exactly on the area's edge.
  const Box2 area = cut_->grown(usual_pixel_ * 1e-4);
  if (wraps_) position.x -= 360 * std::floor((position.x - area.low.x) / 360);
  return area.contains(position);
}

void PlacedMosaic::grid_to_degrees(std::span<glm::dvec2> points) const {
  if (wraps_) return grid_to_view(points);
  for (glm::dvec2& point : points) point = mosaic_.grid().steps * (point + mosaic_.phase());
  Reprojection(mosaic_.grid().crs, wgs84_crs).apply(points);
}

std::vector<Window> PlacedMosaic::wanted_windows(int margin) const {
  std::vector<Window> windows;
  if (area_ && !wraps_) {
    const Window wanted = window_of(*area_).grown(margin);
    for (const Mosaic::Member& member : mosaic_.members())
      windows.push_back(member.window.intersection(wanted));
  } else {
    for (const Footprint& footprint : footprints_) {
      const Window& whole = mosaic_.members()[footprint.member].window;
      windows.push_back(area_ ? whole.intersection(window_of(footprint.centres)) : whole);
    }
  }
  std::erase_if(windows, [](const Window& window) { return window.empty(); });
  return windows;
}

void PlacedMosaic::grid_to_view(std::span<glm::dvec2> points) const {
  for (glm::dvec2& point : points) point = mosaic_.grid().steps * (point + mosaic_.phase());
  if (is_affine()) return;
  const std::vector<glm::dvec2> before(points.begin(), points.end());
  to_view_.apply(points);
  for (size_t i = 0; wraps_ && i < points.size(); ++i) {
    points[i].x = unwrapped(points[i].x, source_in_degrees_ ? before[i].x : view_middle_);
  }
}

void PlacedMosaic::view_to_grid(std::span<glm::dvec2> points) const {
  if (!is_affine()) {
    const std::vector<glm::dvec2> before(points.begin(), points.end());
    from_view_.apply(points);
    for (size_t i = 0; source_in_degrees_ && i < points.size(); ++i) {
      points[i].x = unwrapped(points[i].x, wraps_ ? before[i].x : source_middle_);
    }
  }
  for (glm::dvec2& point : points) point = per_step_ * point - mosaic_.phase();
}

Window PlacedMosaic::window_of(const Box2& box) const {
  const int parts = is_affine() ? 1 : 8;
  std::vector<glm::dvec2> points;
  for (int y = 0; y <= parts; ++y) {
    for (int x = 0; x <= parts; ++x)
      points.push_back(box.low + box.size() * glm::dvec2(x, y) / double(parts));
  }
  view_to_grid(points);
  Box2 pixels;
  for (const glm::dvec2 point : points) {
    if (!std::isnan(point.x)) pixels.add(point - mosaic_.anchor());
  }
  if (pixels.empty()) return {};
  // Between the points, a side bows out by far less than this.
  pixels = pixels.grown(is_affine() ? 0 : 0.02 * std::max(pixels.size().x, pixels.size().y));
  const PixelGrid& grid = mosaic_.grid();
  pixels = pixels.intersection(Box2{{0, 0}, {grid.width, grid.height}}.grown(reach_pixels_ + 2));
  if (pixels.empty()) return {};
  const glm::ivec2 low(glm::floor(pixels.low));
  const glm::ivec2 size = glm::ivec2(glm::ceil(pixels.high)) - low + 1;
  return {low.x, low.y, size.x, size.y};
}

Box2 PlacedMosaic::box_of(const Window& window) const {
  Box2 box;
  for (const int y : {window.y, window.y + window.height - 1}) {
    for (const int x : {window.x, window.x + window.width - 1}) {
      box.add(mosaic_.grid().steps * (glm::dvec2(x, y) + mosaic_.anchor() + mosaic_.phase()));
    }
  }
  if (is_affine()) return box;
  if (source_in_degrees_)
    box = box.intersection({{box.centre().x - 180, -90}, {box.centre().x + 180, 90}});
  // A datum shift is small, and PROJ's own bounds would wrap the longitudes.
  if (source_in_degrees_ && wraps_ && box.size().x > 90) return box.grown(0.05);
  const Box2 image = to_view_.apply(box);
  return wraps_ && source_in_degrees_ ? moved_near(image, box.centre().x) : image;
}

double PlacedMosaic::pixel_in_view(const Window& window) const {
  double finest = std::numeric_limits<double>::infinity();
  for (const double y : {0.0, 0.5, 1.0}) {
    for (const double x : {0.0, 0.5, 1.0}) {
      const glm::dvec2 at = mosaic_.anchor() + glm::dvec2(window.x + x * (window.width - 1),
                                                          window.y + y * (window.height - 1));
      std::array points{at, at + glm::dvec2(1, 0), at + glm::dvec2(0, 1)};
      grid_to_view(points);
      const glm::dmat2 steps(points[1] - points[0], points[2] - points[0]);
      const double side = wraps_ ? std::sqrt(std::abs(glm::determinant(steps)))
                                 : std::min(glm::length(steps[0]), glm::length(steps[1]));
      // Degrees near a pole shrink to nothing in a metric view; that is no detail.
      const double least = source_in_degrees_ && !wraps_ ? glm::length(steps[1]) / 16 : 0;
      if (side > 0) finest = std::min(finest, std::max(side, least));
    }
  }
  return finest;
}

void PlacedMosaic::add_footprint(size_t member) {
  Window window = mosaic_.members()[member].window;
  if (area_ && !wraps_) window = window.intersection(window_of(*area_));
  if (window.empty()) return;
  Footprint footprint{member, box_of(window), box_of(window.grown(reach_pixels_ + 4)),
                      pixel_in_view(window)};
  if (footprint.centres.empty() || std::isinf(footprint.pixel)) return;
  // The margin may have no image, and a bowed side may pass a little beyond the points measured.
  footprint.reach.add(wraps_ ? moved_near(footprint.centres,
                                          footprint.reach.empty() ? 0 : footprint.reach.centre().x)
                             : footprint.centres);
  footprint.reach = footprint.reach.grown(is_affine() ? 0 : footprint.pixel * 4);
  if (wraps_ && !source_in_degrees_) {
    footprint.centres = moved_near(footprint.centres, view_middle_);
    footprint.reach = moved_near(footprint.reach, view_middle_);
  }

  const auto keep = [this](const Footprint& part) {
    footprints_.push_back(part);
    reach_.add(part.reach);
  };
  if (!area_ || !wraps_) {
    if (area_) footprint.centres = footprint.centres.intersection(*area_);
    if (!footprint.centres.empty()) keep(footprint);
    return;
  }
  for (const double shift : {-360.0, 0.0, 360.0}) {
    const Box2 area{area_->low + glm::dvec2(shift, 0), area_->high + glm::dvec2(shift, 0)};
    const Box2 centres = footprint.centres.intersection(area);
    if (centres.empty()) continue;
    const Window inside = window.intersection(window_of(centres));
    if (inside.empty()) continue;
    const Box2 reach = moved_near(box_of(inside.grown(reach_pixels_ + 4)), centres.centre().x);
    keep({member, centres, reach.empty() ? footprint.reach : reach.grown(footprint.pixel * 4),
          footprint.pixel});
  }
}

}  // namespace talus
