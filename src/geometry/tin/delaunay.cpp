// Incremental insertion with edge flips, after Lawson (1977) and Guibas and Stolfi (1985).

#include "geometry/tin/delaunay.h"

#include <algorithm>
#include <cmath>

namespace talus {
namespace {

using SquarePoint = SquareDelaunay::Point;

/// Positive where `p` is left of the line from `a` to `b`. It fits: twice an area in the square.
int32_t side_of(SquarePoint a, SquarePoint b, SquarePoint p) {
  return (b.u - a.u) * (p.v - a.v) - (b.v - a.v) * (p.u - a.u);
}

/// Each term is below 2^61, so the sum is exact.
bool in_circle(SquarePoint a, SquarePoint b, SquarePoint c, SquarePoint p) {
  const int64_t au = a.u - p.u;
  const int64_t av = a.v - p.v;
  const int64_t bu = b.u - p.u;
  const int64_t bv = b.v - p.v;
  const int64_t cu = c.u - p.u;
  const int64_t cv = c.v - p.v;
  return (au * au + av * av) * (bu * cv - cu * bv) + (bu * bu + bv * bv) * (cu * av - au * cv) +
             (cu * cu + cv * cv) * (au * bv - bu * av) >
         0;
}

bool on_rim(SquarePoint p) {
  return p.u == 0 || p.v == 0 || p.u == SquareDelaunay::span || p.v == SquareDelaunay::span;
}

}  // namespace

SquareDelaunay::SquareDelaunay()
    : points_{{0, 0}, {span, 0}, {0, span}, {span, span}}, triangles_(2) {
  set(0, {0, 1, 3}, {no_edge, no_edge, 4});
  set(1, {0, 3, 2}, {2, no_edge, no_edge});
}

int32_t SquareDelaunay::add_triangle() {
  triangles_.emplace_back();
  return static_cast<int32_t>(triangles_.size() - 1);
}

inline void SquareDelaunay::set(int32_t triangle, std::array<int32_t, 3> corners,
                                std::array<Edge, 3> twins) {
  Triangle& own = triangles_[triangle];
  if (!own.changed) changes_.push_back(triangle);
  own = {corners, twins, true};
  for (int i = 0; i < 3; ++i) {
    if (twins[i] != no_edge) triangles_[twins[i] >> 2].twins[twins[i] & 3] = 4 * triangle + i;
  }
}

void SquareDelaunay::forget_changes() {
  for (const int32_t triangle : changes_) triangles_[triangle].changed = false;
  changes_.clear();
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
  const auto edges_touched = std::ranges::count(sides, 0);
  if (edges_touched == 2) return false;

  const auto vertex = static_cast<int32_t>(points_.size());
  points_.push_back(point);
  if (edges_touched == 0) {
    split_triangle(near, vertex);
  } else {
    split_edge(4 * near + static_cast<int32_t>(std::ranges::find(sides, 0) - sides.begin()),
               vertex);
  }
  restore_delaunay();
  return true;
}

void SquareDelaunay::split_triangle(int32_t triangle, int32_t vertex) {
  const Triangle old = triangles_[triangle];
  const std::array parts{triangle, add_triangle(), add_triangle()};
  for (int i = 0; i < 3; ++i) {
    set(parts[i], {vertex, old.corners[i], old.corners[next(i)]},
        {4 * parts[previous(i)] + 2, old.twins[i], 4 * parts[next(i)]});
    suspects_.push_back(parts[i]);
  }
}

void SquareDelaunay::split_edge(Edge edge, int32_t vertex) {
  const Edge twin = triangles_[edge >> 2].twins[edge & 3];
  const bool inner = twin != no_edge;
  // Each side becomes two triangles, which follow each other counter-clockwise round the vertex.
  const std::array own{edge >> 2, add_triangle()};
  const std::array other{twin >> 2, inner ? add_triangle() : no_edge};
  const auto split_side = [&](const Triangle old, int i, std::array<int32_t, 2> parts,
                              std::array<int32_t, 2> facing) {
    set(parts[0], {vertex, old.corners[next(i)], old.corners[previous(i)]},
        {inner ? 4 * facing[1] + 2 : no_edge, old.twins[next(i)], 4 * parts[1]});
    set(parts[1], {vertex, old.corners[previous(i)], old.corners[i]},
        {4 * parts[0] + 2, old.twins[previous(i)], inner ? 4 * facing[0] : no_edge});
    suspects_.insert(suspects_.end(), parts.begin(), parts.end());
  };
  const Triangle across = inner ? triangles_[twin >> 2] : Triangle();
  split_side(triangles_[edge >> 2], edge & 3, own, other);
  if (inner) split_side(across, twin & 3, other, own);
}

void SquareDelaunay::restore_delaunay() {
  while (!suspects_.empty()) {
    const int32_t near = suspects_.back();
    suspects_.pop_back();
    const Triangle own = triangles_[near];
    if (own.twins[1] == no_edge) continue;
    const int32_t far = own.twins[1] >> 2;
    const int i = own.twins[1] & 3;
    const Triangle& other = triangles_[far];
    const auto [vertex, a, b] = own.corners;
    const int32_t opposite = other.corners[previous(i)];
    if (!in_circle(points_[vertex], points_[a], points_[b], points_[opposite])) continue;

    const Edge from_a = other.twins[next(i)];
    const Edge to_b = other.twins[previous(i)];
    set(near, {vertex, a, opposite}, {own.twins[0], from_a, 4 * far});
    set(far, {vertex, opposite, b}, {4 * near + 2, to_b, own.twins[2]});
    suspects_.push_back(near);
    suspects_.push_back(far);
  }
}

std::vector<uint32_t> SquareDelaunay::ordered_indices() const {
  // Triangles go out in fans round the vertices, which are visited to and fro along narrow bands.
  // Indices then refer to recent vertices, and new vertices lie near the one before.
  const double vertices_across = std::sqrt(static_cast<double>(points_.size()));
  const int bands = std::max(static_cast<int>(vertices_across / 3), 1);
  std::vector<uint64_t> route(points_.size());
  for (size_t i = 0; i < points_.size(); ++i) {
    const uint64_t band = points_[i].v * bands / (span + 1);
    const uint64_t along = band % 2 == 0 ? points_[i].u : span - points_[i].u;
    route[i] = band << 47 | along << 32 | i;
  }
  std::ranges::sort(route);

  std::vector<Edge> leaving(points_.size());
  for (int32_t t = 0; t < std::ssize(triangles_); ++t) {
    for (int i = 0; i < 3; ++i) leaving[triangles_[t].corners[i]] = 4 * t + i;
  }
  std::vector<uint32_t> indices;
  indices.reserve(3 * triangles_.size());
  std::vector<uint8_t> done(triangles_.size());
  for (const uint64_t stop : route) {
    // Back to the rim, or to a triangle that has gone out already, so that the fan follows on.
    const Edge any = leaving[static_cast<uint32_t>(stop)];
    Edge first = any;
    for (;;) {
      const Edge twin = triangles_[first >> 2].twins[first & 3];
      if (twin == no_edge) break;
      const Edge before = (twin & ~3) + next(twin & 3);
      if (before == any || (done[before >> 2] != 0 && done[first >> 2] == 0 &&
                            !on_rim(points_[static_cast<uint32_t>(stop)])))
        break;
      first = before;
    }
    Edge edge = first;
    do {
      const Triangle& triangle = triangles_[edge >> 2];
      const int i = edge & 3;
      if (done[edge >> 2] == 0) {
        done[edge >> 2] = 1;
        for (const int corner : {i, next(i), previous(i)})
          indices.push_back(triangle.corners[corner]);
      }
      edge = triangle.twins[previous(i)];
    } while (edge != no_edge && edge != first);
  }
  return indices;
}

}  // namespace talus
