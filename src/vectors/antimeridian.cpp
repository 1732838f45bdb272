#include "vectors/antimeridian.h"

#include <algorithm>
#include <cmath>

#include "geometry/polygon/clip_ring.h"

namespace talus {
namespace {

/// The multiple of 360 to add to `to`, to reach it from `from` the short way.
double longitude_jump(const glm::dvec2& from, const glm::dvec2& to) {
  constexpr double slack = 1e-6;
  const double step = std::abs(to.x - from.x);
  const bool along_pole = std::min(std::abs(from.y), std::abs(to.y)) > 90 - slack;
  if (step <= 180 + slack || std::abs(step - 360) < slack || along_pole) return 0;
  return -360 * std::round((to.x - from.x) / 360);
}

bool has_longitude_jump(const std::vector<glm::dvec2>& path, bool closed) {
  for (size_t i = closed ? 0 : 1; i < path.size(); ++i) {
    if (longitude_jump(path[i == 0 ? path.size() - 1 : i - 1], path[i]) != 0) return true;
  }
  return false;
}

/// Returns how far the first vertex would be moved if the path went on to it.
double unwrap_path(std::vector<glm::dvec2>& path) {
  double shift = 0;
  glm::dvec2 previous = path.front();
  for (glm::dvec2& point : path) {
    shift += longitude_jump(previous, point);
    previous = point;
    point.x += shift;
  }
  return shift + longitude_jump(previous, path.front());
}

Ring shifted_ring(Ring ring, double degrees) {
  for (glm::dvec2& point : ring) point.x += degrees;
  return ring;
}

double middle_longitude(const Ring& ring) {
  const auto [west, east] = std::ranges::minmax(ring, {}, [](const glm::dvec2& p) { return p.x; });
  return (west.x + east.x) / 2;
}

const Box2 whole_map{{-180, -90}, {180, 90}};

// Repeats the path past both edges of the map, so that the only seam is the antimeridian.
Ring cap_over_pole(const Ring& path, double turn, double pole) {
  Ring cap;
  for (int copy = -2; copy <= 2; ++copy) {
    for (const glm::dvec2& point : path) cap.emplace_back(point.x + copy * turn, point.y);
  }
  cap.emplace_back(cap.back().x, pole);
  cap.emplace_back(cap.front().x, pole);
  return clip_ring(std::move(cap), whole_map);
}

void unwrap_polygon(Polygon& polygon) {
  Ring& outline = polygon.rings[0];
  const double turn = unwrap_path(outline);
  double latitudes = 0;
  for (const glm::dvec2& point : outline) latitudes += point.y;
  const double pole = latitudes < 0 ? -90 : 90;

  Polygon whole{{turn == 0 ? outline : cap_over_pole(outline, turn, pole)}};
  const double middle = middle_longitude(whole.rings[0]);
  for (size_t i = 1; i < polygon.rings.size(); ++i) {
    Ring& hole = polygon.rings[i];
    if (const double hole_turn = unwrap_path(hole); hole_turn != 0) {
      whole.rings.push_back(cap_over_pole(hole, hole_turn, pole));
    } else if (turn == 0) {
      const double turns = std::round((middle - middle_longitude(hole)) / 360);
      whole.rings.push_back(shifted_ring(hole, 360 * turns));
    } else {
      for (const double shift : {-360, 0, 360}) {
        whole.rings.push_back(clip_ring(shifted_ring(hole, shift), whole_map));
      }
    }
  }
  std::erase_if(whole.rings, [](const Ring& ring) { return ring.size() < 3; });
  polygon = std::move(whole);
}

}  // namespace

bool unwrap_longitudes(Feature& feature) {
  bool changed = false;
  for (std::vector<glm::dvec2>& line : feature.lines) {
    if (!has_longitude_jump(line, false)) continue;
    unwrap_path(line);
    changed = true;
  }
  for (Polygon& polygon : feature.polygons) {
    const auto jumps = [](const Ring& ring) { return has_longitude_jump(ring, true); };
    if (std::ranges::none_of(polygon.rings, jumps)) continue;
    unwrap_polygon(polygon);
    changed = true;
  }
  return changed;
}

}  // namespace talus
