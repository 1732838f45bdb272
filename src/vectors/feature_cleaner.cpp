#include "vectors/feature_cleaner.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/geometric.hpp>

#include "core/fail.h"
#include "core/globe.h"
#include "geometry/polygon/clip_ring.h"
#include "geometry/polygon/repair.h"
#include "vectors/antimeridian.h"

namespace talus {
namespace {

using FeaturePath = std::vector<glm::dvec2>;

constexpr unsigned flaw_bit(Flaw flaw) { return 1U << static_cast<unsigned>(flaw); }

/// Calls `action(path, closed)` for each line and ring.
template <class Action>
void for_each_path(Feature& feature, const Action& action) {
  for (FeaturePath& line : feature.lines) action(line, false);
  for (Polygon& polygon : feature.polygons) {
    for (Ring& ring : polygon.rings) action(ring, true);
  }
}

bool has_finite_coordinates(Feature& feature) {
  bool finite = true;
  const auto check = [&](const FeaturePath& path, bool /*closed*/) {
    // Far past any real coordinate, and small enough that areas do not overflow.
    constexpr double largest = 1e15;
    for (const glm::dvec2& p : path) finite &= std::abs(p.x) < largest && std::abs(p.y) < largest;
  };
  check(feature.points, false);
  for_each_path(feature, check);
  return finite;
}

/// True if there were any.
bool drop_short_paths(Feature& feature) {
  const auto is_short = [](const Ring& ring) { return ring.size() < 3; };
  size_t dropped = std::erase_if(feature.lines, [](const auto& line) { return line.size() < 2; });
  dropped += std::erase_if(feature.polygons, [&](const Polygon& polygon) {
    return polygon.rings.empty() || is_short(polygon.rings[0]);
  });
  for (Polygon& polygon : feature.polygons) dropped += std::erase_if(polygon.rings, is_short);
  return dropped > 0;
}

unsigned tidy_paths(Feature& feature) {
  unsigned flaws = 0;
  for_each_path(feature, [&](FeaturePath& path, bool closed) {
    const auto repeats = std::ranges::unique(path);
    if (!repeats.empty()) flaws |= flaw_bit(Flaw::repeated_points);
    path.erase(repeats.begin(), repeats.end());
    if (!closed || path.empty()) return;
    if (path.front() == path.back()) {
      path.pop_back();
    } else {
      flaws |= flaw_bit(Flaw::open_ring);
    }
  });
  const bool had_polygons = !feature.polygons.empty();
  if (drop_short_paths(feature)) {
    flaws |= flaw_bit(had_polygons ? Flaw::invalid_polygon : Flaw::repeated_points);
  }
  return flaws;
}

// A straight edge is a curve in another CRS. Neighbours cut a shared edge at the same points.
void cut_long_edges(FeaturePath& path, bool closed, double longest) {
  constexpr double most_pieces = 4096;
  const size_t edges = closed ? path.size() : path.size() - 1;
  const auto pieces_of = [&](size_t i) {
    const double length = glm::distance(path[i], path[(i + 1) % path.size()]);
    return static_cast<int>(std::min(std::ceil(length / longest), most_pieces));
  };
  size_t edge = 0;
  while (edge < edges && pieces_of(edge) <= 1) ++edge;
  if (edge == edges) return;

  FeaturePath cut;
  for (size_t i = 0; i < edges; ++i) {
    const glm::dvec2 a = path[i];
    const glm::dvec2 b = path[(i + 1) % path.size()];
    const bool forward = std::pair(a.x, a.y) < std::pair(b.x, b.y);
    const int pieces = pieces_of(i);
    cut.push_back(a);
    for (int k = 1; k < pieces; ++k) {
      cut.push_back(forward ? a + (b - a) * (1.0 * k / pieces)
                            : b + (a - b) * (1.0 * (pieces - k) / pieces));
    }
  }
  if (!closed) cut.push_back(path.back());
  path = std::move(cut);
}

void shift_longitudes(Feature& feature, double degrees) {
  const auto shift = [&](FeaturePath& path, bool /*closed*/) {
    for (glm::dvec2& point : path) point.x += degrees;
  };
  shift(feature.points, false);
  for_each_path(feature, shift);
}

}  // namespace

FeatureCleaner::FeatureCleaner(Setup setup)
    : setup_(std::move(setup)), reprojection_(setup_.source_crs, setup_.target_crs) {
  if (setup_.source_crs.empty()) return;
  const CrsInfo source = describe_crs(setup_.source_crs);
  from_degrees_ = source.geographic && std::abs(source.unit - 1) < 1e-9;
  height_unit_ = source.vertical_unit.value_or(source.geographic ? 1 : source.unit);
  to_degrees_ =
      setup_.target_crs.empty() ? from_degrees_ : describe_crs(setup_.target_crs).geographic;
  // A chord of this length is within about a centimetre of its curve.
  constexpr double longest_edge_m = 750;
  longest_edge_ = longest_edge_m / source.unit / (source.geographic ? globe::metres_per_degree : 1);
  if (source.geographic && to_degrees_) longest_edge_ = 90;
}

bool FeatureCleaner::clean(Feature& feature, FeatureTally& tally) const {
  const auto skip = [&](Flaw flaw) {
    tally.add(flaw, feature.layer, feature.id);
    return false;
  };
  if (!feature.has_geometry()) return skip(Flaw::no_geometry);
  if (!has_finite_coordinates(feature)) return skip(Flaw::not_finite);
  for (glm::dvec3& point : feature.line_heights) point.z *= height_unit_;
  // Some programs write a huge number for a height that is not known.
  constexpr double farthest_height = 9000;
  std::erase_if(feature.line_heights,
                [](const glm::dvec3& point) { return !(std::abs(point.z) < farthest_height); });
  Flaws flaws = tidy_paths(feature);
  if (!feature.has_geometry()) return skip(Flaw::no_extent);
  if (!place(feature, flaws)) {
    return (flaws & flaw_bit(Flaw::no_image)) != 0 && skip(Flaw::no_image);
  }
  repair(feature, flaws);
  if (!feature.has_geometry()) return skip(Flaw::no_extent);
  for (; flaws != 0; flaws &= flaws - 1) {
    tally.add(static_cast<Flaw>(std::countr_zero(flaws)), feature.layer, feature.id);
  }
  return true;
}

bool FeatureCleaner::place(Feature& feature, Flaws& flaws) const {
  if (from_degrees_) {
    const Box2 box = feature.bounds();
    const Box2 possible{{-540, -90.001}, {540, 90.001}};
    if (!possible.contains(box.low) || !possible.contains(box.high)) {
      const glm::dvec2 at = possible.contains(box.low) ? box.high : box.low;
      fail(
          "{}: feature {} reaches {}, {}, which is no longitude and latitude. Name the true CRS "
          "with --source-crs, or swap the axes.",
          setup_.name, feature.id, at.x, at.y);
    }
    if (box.size().x > 180 && unwrap_longitudes(feature)) flaws |= flaw_bit(Flaw::wrapped);
  }
  if (!reprojection_.is_identity()) {
    const Box2 box = feature.bounds();
    const bool may_wrap = from_degrees_ && (box.low.x < -180 || box.high.x > 180);
    if (setup_.source_area && !may_wrap && !setup_.source_area->intersects(box)) return false;
    if (!reproject(feature)) {
      flaws |= flaw_bit(Flaw::no_image);
      return false;
    }
    if (to_degrees_ && unwrap_longitudes(feature)) flaws |= flaw_bit(Flaw::wrapped);
  }
  return meets_area(feature);
}

bool FeatureCleaner::reproject(Feature& feature) const {
  // An ocean or a continent reaches past where a local projection makes sense.
  if (setup_.source_area && from_degrees_ && !to_degrees_) {
    constexpr double margin = 5;
    const Box2 near = setup_.source_area->grown(margin);
    const Box2 box = feature.bounds();
    if (box.intersects(near) && (!near.contains(box.low) || !near.contains(box.high))) {
      for (Polygon& polygon : feature.polygons) {
        for (Ring& ring : polygon.rings) ring = clip_ring(std::move(ring), near);
      }
      drop_short_paths(feature);
      feature.polygons = repair_polygons(feature.polygons);
    }
  }
  reprojection_.apply(feature.points);
  std::vector<glm::dvec2> places(feature.line_heights.begin(), feature.line_heights.end());
  reprojection_.apply(places);
  for (size_t i = 0; i < places.size(); ++i)
    feature.line_heights[i] = {places[i], feature.line_heights[i].z};
  for_each_path(feature, [&](FeaturePath& path, bool closed) {
    cut_long_edges(path, closed, longest_edge_);
    reprojection_.apply(path);
  });
  return has_finite_coordinates(feature);
}

bool FeatureCleaner::meets_area(Feature& feature) const {
  if (!setup_.area) return true;
  const Box2 box = feature.bounds();
  if (box.intersects(*setup_.area)) return true;
  if (!to_degrees_) return false;
  for (const double shift : {360, -360}) {
    const glm::dvec2 by(shift, 0);
    if (!setup_.area->intersects({box.low + by, box.high + by})) continue;
    shift_longitudes(feature, shift);
    return true;
  }
  return false;
}

void FeatureCleaner::repair(Feature& feature, Flaws& flaws) {
  for (Polygon& polygon : feature.polygons) {
    for (size_t i = 0; i < polygon.rings.size(); ++i) {
      const bool against = (signed_area(polygon.rings[i]) < 0) == (i == 0);
      if (against) std::ranges::reverse(polygon.rings[i]);
    }
  }
  if (!are_valid_polygons(feature.polygons)) {
    feature.polygons = repair_polygons(feature.polygons);
    flaws |= flaw_bit(Flaw::invalid_polygon);
  }
}

}  // namespace talus
