// Incremental insertion after Bowyer (1981) and Watson (1981): the triangles whose circles hold the
// new point make way for a fan round it.

#include "geometry/tin/delaunay.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "geometry/mesh/buckets.h"

namespace talus {
namespace {

using SquarePoint = SquareDelaunay::Point;

/// Positive where `p` is left of the line from `a` to `b`. It fits: twice an area in the square.
int32_t side_of(SquarePoint a, SquarePoint b, SquarePoint p) {
  return (b.u - a.u) * (p.v - a.v) - (b.v - a.v) * (p.u - a.u);
}

/// A point as seen from the new one, and its squared distance.
struct Lifted {
  Lifted(SquarePoint point, SquarePoint origin)
      : u(point.u - origin.u), v(point.v - origin.v), squared(u * u + v * v) {}

  int64_t u;
  int64_t v;
  int64_t squared;
};

/// Whether the origin is in the circle of a counter-clockwise triangle. Each term is below 2^61, so
/// the sum is exact.
bool in_circle(const Lifted& a, const Lifted& b, const Lifted& c) {
  return a.squared * (b.u * c.v - c.u * b.v) + b.squared * (c.u * a.v - a.u * c.v) +
             c.squared * (a.u * b.v - b.u * a.v) >
         0;
}

bool on_rim(SquarePoint p) {
  return p.u == 0 || p.v == 0 || p.u == SquareDelaunay::span || p.v == SquareDelaunay::span;
}

/// A stable counting sort, by keys from 0 to below `key_count`.
template <class Item, class Key>
std::vector<Item> sorted_by(const std::vector<Item>& items, size_t key_count, Key key) {
  return Buckets<Item>(
             items.size(), key_count, [&](size_t i) { return key(items[i]); },
             [&](size_t i) { return items[i]; })
      .items;
}

/// The points' numbers, to and fro along narrow bands.
std::vector<uint32_t> route_through(const std::vector<SquarePoint>& points) {
  const int across = static_cast<int>(std::sqrt(static_cast<double>(points.size())));
  const int bands = std::max(across * 2 / 5, 1);
  const int steps = 8 * across;
  std::vector<uint32_t> numbers(points.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return sorted_by(numbers, static_cast<size_t>(bands) * steps, [&](uint32_t number) {
    constexpr int side = SquareDelaunay::span + 1;
    const int band = points[number].v * bands / side;
    const int along = points[number].u ^ (band % 2 * SquareDelaunay::span);
    return band * steps + along * steps / side;
  });
}

}  // namespace

SquareDelaunay::SquareDelaunay()
    : points_{{0, 0}, {span, 0}, {0, span}, {span, span}},
      triangles_{{{0, 1, 3}, {no_edge, no_edge, 4}, true},
                 {{0, 3, 2}, {2, no_edge, no_edge}, true}},
      changes_{0, 1, 0},
      change_count_(2) {}

inline int32_t SquareDelaunay::add_triangle() {
  triangles_.emplace_back();
  changes_.emplace_back();
  return static_cast<int32_t>(triangles_.size() - 1);
}

void SquareDelaunay::forget_changes() {
  for (const int32_t triangle : changes()) triangles_[triangle].changed = false;
  change_count_ = 0;
}

bool SquareDelaunay::insert(Point point, int32_t near) {
  // In a Delaunay triangulation, crossing any edge that faces the point leads to it.
  std::array<int32_t, 3> sides{};
  for (;;) {
    const Triangle& triangle = triangles_[near];
    const auto [a, b, c] = triangle.corners;
    sides = {side_of(points_[a], points_[b], point), side_of(points_[b], points_[c], point),
             side_of(points_[c], points_[a], point)};
    if ((sides[0] | sides[1] | sides[2]) >= 0) break;
    near = triangle.twins[std::ranges::min_element(sides) - sides.begin()] >> 2;
  }
  if (std::ranges::count(sides, 0) == 2) return false;

  dig_cavity(point, near);
  points_.push_back(point);
  fill_cavity(static_cast<int32_t>(points_.size() - 1));
  return true;
}

// No vertex lies inside the cavity, so its triangles form a tree, and none is met twice.
inline void SquareDelaunay::dig_cavity(Point point, int32_t triangle) {
  const Triangle& first = triangles_[triangle];
  cavity_.clear();
  cavity_.push_back(triangle);
  walls_.clear();
  untested_.push_back({first.corners[0], first.twins[2]});
  untested_.push_back({first.corners[2], first.twins[1]});
  Wall wall{first.corners[1], first.twins[0]};
  Lifted from(points_[first.corners[0]], point);
  for (;;) {
    Lifted to(points_[wall.end], point);
    while (wall.outside != no_edge) {
      const Triangle& beyond = triangles_[wall.outside >> 2];
      const int i = wall.outside & 3;
      const Lifted opposite(points_[beyond.corners[previous(i)]], point);
      if (!in_circle(from, opposite, to)) break;
      cavity_.push_back(wall.outside >> 2);
      untested_.push_back({wall.end, beyond.twins[previous(i)]});
      wall = {beyond.corners[previous(i)], beyond.twins[next(i)]};
      to = opposite;
    }
    walls_.push_back(wall);
    if (untested_.empty()) return;
    wall = untested_.back();
    untested_.pop_back();
    from = to;
  }
}

inline void SquareDelaunay::fill_cavity(int32_t vertex) {
  int32_t from = walls_.back().end;
  const bool is_open = on_rim(points_[vertex]);
  if (is_open) {
    // The wall that the vertex lies on gets no triangle, and the fan starts after it.
    auto split = walls_.begin();
    while (side_of(points_[from], points_[split->end], points_[vertex]) != 0) from = split++->end;
    from = split->end;
    std::rotate(walls_.begin(), split + 1, walls_.end());
    walls_.pop_back();
  } else {
    cavity_.push_back(add_triangle());
  }
  cavity_.push_back(add_triangle());

  const size_t count = walls_.size();
  Edge before = is_open ? no_edge : 4 * cavity_.back() + 2;
  cavity_.push_back(cavity_.front());
  for (size_t i = 0; i < count; ++i) {
    const auto [end, outside] = walls_[i];
    const int32_t triangle = cavity_[i];
    changes_[change_count_] = triangle;
    change_count_ += static_cast<size_t>(!triangles_[triangle].changed);
    triangles_[triangle] = {{vertex, from, end}, {before, outside, 4 * cavity_[i + 1]}, true};
    if (outside != no_edge) triangles_[outside >> 2].twins[outside & 3] = 4 * triangle + 1;
    from = end;
    before = 4 * triangle + 2;
  }
  if (is_open) triangles_[cavity_[count - 1]].twins[2] = no_edge;
}

std::vector<uint32_t> SquareDelaunay::ordered_indices() const {
  // A triangle goes out when the route has passed its last corner. Indices then refer to recent
  // vertices, and each new vertex lies near the one before.
  const std::vector<uint32_t> route = route_through(points_);
  std::vector<uint32_t> stop_of(route.size());
  for (uint32_t stop = 0; stop < route.size(); ++stop) stop_of[route[stop]] = stop;

  using Stops = std::array<uint32_t, 3>;
  std::vector<Stops> stops(triangles_.size());
  std::ranges::transform(triangles_, stops.begin(), [&](const Triangle& triangle) {
    const Stops own{stop_of[triangle.corners[0]], stop_of[triangle.corners[1]],
                    stop_of[triangle.corners[2]]};
    const uint32_t latest = std::max({own[0], own[1], own[2]});
    const int i = int{own[1] == latest} + 2 * int{own[2] == latest};
    return Stops{latest, own[next(i)], own[previous(i)]};
  });
  stops = sorted_by(stops, route.size(), [](const Stops& own) { return (own[1] + own[2]) / 2; });
  stops = sorted_by(stops, route.size(), [](const Stops& own) { return own[0]; });

  std::vector<uint32_t> indices(3 * stops.size());
  for (size_t t = 0; t < stops.size(); ++t) {
    for (size_t i = 0; i < 3; ++i) indices[3 * t + i] = route[stops[t][i]];
  }
  return indices;
}

}  // namespace talus
