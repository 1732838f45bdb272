// Incremental insertion after Bowyer (1981) and Watson (1981). Ties are broken as in Edelsbrunner
// and Mücke's simulation of simplicity (1990).

#include "geometry/scattered/delaunay_triangles.h"

#include <algorithm>
#include <array>
#include <glm/ext/vector_int2_sized.hpp>
#include <memory>
#include <numeric>

#include "geometry/mesh/buckets.h"
#include "geometry/mesh/lattice_mesh.h"
#include "geometry/polygon/sweep.h"
#include "geometry/scattered/insertion_order.h"

namespace talus {
namespace {

__extension__ using Wide = __int128;

/// Of four points on a circle, the last from west to east counts as just outside it.
[[gnu::noinline]] bool wins_tie(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c, glm::ivec2 p) {
  const auto key = [](glm::ivec2 point) { return std::pair(point.x, point.y); };
  const auto last = std::max({key(a), key(b), key(c), key(p)});
  if (last == key(p)) return false;
  if (last == key(a)) return twice_area(p, b, c) > 0;
  return last == key(b) ? twice_area(p, c, a) > 0 : twice_area(p, a, b) > 0;
}

/// It is so if the angles at `b` and at `p` come to more than a half turn.
[[gnu::always_inline]] inline bool is_in_circle(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c,
                                                glm::ivec2 p) {
  const int64_t ax = int64_t{a.x} - p.x;
  const int64_t ay = int64_t{a.y} - p.y;
  const int64_t cx = int64_t{c.x} - p.x;
  const int64_t cy = int64_t{c.y} - p.y;
  const int64_t ux = int64_t{c.x} - b.x;
  const int64_t uy = int64_t{c.y} - b.y;
  const int64_t vx = int64_t{a.x} - b.x;
  const int64_t vy = int64_t{a.y} - b.y;
  const Wide sine =
      Wide{ax * cy - ay * cx} * (ux * vx + uy * vy) + Wide{ax * cx + ay * cy} * (ux * vy - uy * vx);
  if (sine == 0) [[unlikely]]
    return wins_tie(a, b, c, p);
  return sine < 0;
}

/// Each edge of the hull has a triangle outside it, whose third corner is `beyond`.
class Triangulator {
 public:
  static constexpr uint32_t beyond = 0;

  /// Starts with the points 1, 2 and 3, which must turn left.
  explicit Triangulator(std::span<const glm::ivec2> points)
      : points_(points.data()),
        slots_(std::make_unique_for_overwrite<Slot[]>(8 * points.size())),
        cavity_(std::make_unique_for_overwrite<uint32_t[]>(points.size() + 3)),
        walls_(std::make_unique_for_overwrite<Wall[]>(points.size() + 3)),
        tried_(std::make_unique_for_overwrite<Wall[]>(2 * points.size() + 5)),
        wall_from_(std::make_unique_for_overwrite<uint32_t[]>(points.size() + 1)) {
    constexpr std::array<Slot, 16> first{{{1, 10},
                                          {2, 14},
                                          {3, 6},
                                          {},
                                          {2, 13},
                                          {1, 8},
                                          {beyond, 2},
                                          {},
                                          {3, 5},
                                          {2, 12},
                                          {beyond, 0},
                                          {},
                                          {1, 9},
                                          {3, 4},
                                          {beyond, 1},
                                          {}}};
    std::ranges::copy(first, slots_.get());
  }

  /// Returns the vertex that has its place, which is an earlier one for a repeat.
  uint32_t insert(uint32_t vertex) {
    const glm::ivec2 point = points_[vertex];
    bool is_on_edge = false;
    const uint32_t triangle = locate(point, is_on_edge);
    if (is_on_edge) [[unlikely]] {
      for (uint32_t slot = triangle; slot < triangle + 3; ++slot) {
        if (points_[slots_[slot].corner] == point) return slots_[slot].corner;
      }
    }
    fill_cavity(vertex, dig_cavity(point, triangle));
    return vertex;
  }

  template <class Visit>
  void visit_triangles(Visit visit) const {
    for (uint32_t at = 0; at < end_; at += 4) {
      if (!is_outside(at)) visit(slots_[at].corner, slots_[at + 1].corner, slots_[at + 2].corner);
    }
  }

 private:
  /// A triangle is three slots from a multiple of four, by which it is named. Each has a corner,
  /// and the slot that faces it across the edge opposite.
  struct Slot {
    uint32_t corner;
    uint32_t facing;
  };
  /// An edge that runs counter-clockwise round the cavity, and the slot that faces it from outside.
  struct Wall {
    uint32_t start;
    uint32_t end;
    uint32_t outside;
  };

  [[nodiscard]] bool is_outside(uint32_t at) const {
    return std::min({slots_[at].corner, slots_[at + 1].corner, slots_[at + 2].corner}) == beyond;
  }

  /// A triangle that must make way for the point.
  [[nodiscard]] uint32_t locate(glm::ivec2 point, bool& is_on_edge) const {
    const Slot* const slots = slots_.get();
    uint32_t at = last_;
    // The last vertex is the first corner, and is not the one beyond.
    if (is_outside(at)) at = slots[at + (slots[at + 1].corner == beyond ? 1 : 2)].facing & ~3U;
    for (;;) {
      const glm::i64vec2 a = points_[slots[at].corner] - point;
      const glm::i64vec2 b = points_[slots[at + 1].corner] - point;
      const glm::i64vec2 c = points_[slots[at + 2].corner] - point;
      const int64_t first = b.x * c.y - b.y * c.x;
      const int64_t second = c.x * a.y - c.y * a.x;
      const int64_t third = a.x * b.y - a.y * b.x;
      if ((first | second | third) >= 0) {
        is_on_edge = std::min(first, second) == 0;
        return at;
      }
      at = slots[at + int{first >= 0} + (int{first >= 0} & int{second >= 0})].facing & ~3U;
      if (is_outside(at)) return at;
    }
  }

  /// The circle of a triangle outside the hull is the half-plane beyond its edge, and that edge.
  [[gnu::noinline]] [[nodiscard]] bool sees_hull(uint32_t a, uint32_t b, uint32_t c,
                                                 glm::ivec2 point) const {
    const glm::ivec2 from = points_[a == beyond ? b : b == beyond ? c : a];
    const glm::ivec2 to = points_[a == beyond ? c : b == beyond ? a : b];
    const int64_t turn = twice_area(from, to, point);
    if (turn != 0) return turn > 0;
    return int64_t{from.x - point.x} * (to.x - point.x) +
               int64_t{from.y - point.y} * (to.y - point.y) <
           0;
  }

  /// Returns the number of its walls. No vertex lies inside the cavity, so its triangles form a
  /// tree, and none is met twice. No test's result is branched on, so that several run at once:
  /// each turn writes what either result needs, and moves on only the lists that it is true for.
  size_t dig_cavity(glm::ivec2 point, uint32_t triangle) {
    const Slot* const slots = slots_.get();
    const glm::ivec2* const points = points_;
    uint32_t* cavity = cavity_.get();
    Wall* walls = walls_.get();
    Wall* next = tried_.get();
    Wall* last = next + 3;
    const Slot* const own = slots + triangle;
    *cavity++ = triangle;
    next[0] = {own[1].corner, own[2].corner, own[0].facing};
    next[1] = {own[2].corner, own[0].corner, own[1].facing};
    next[2] = {own[0].corner, own[1].corner, own[2].facing};
    for (; next != last; ++next) {
      const auto [start, end, outside] = *next;
      const uint32_t far = slots[outside].corner;
      const size_t makes_way = std::min({start, far, end}) == beyond
                                   ? sees_hull(start, far, end, point)
                                   : is_in_circle(points[start], points[far], points[end], point);
      const uint32_t other = outside & ~3U;
      const uint32_t turn = 2 * (outside & 3);
      *cavity = other;
      *walls = {start, end, outside};
      last[0] = {start, far, slots[other + (0b00'10'01 >> turn & 3)].facing};
      last[1] = {far, end, slots[other + (0b01'00'10 >> turn & 3)].facing};
      cavity += makes_way;
      walls += 1 - makes_way;
      last += 2 * makes_way;
    }
    return walls - walls_.get();
  }

  void fill_cavity(uint32_t vertex, size_t count) {
    Slot* const slots = slots_.get();
    uint32_t* const cavity = cavity_.get();
    uint32_t* const wall_from = wall_from_.get();
    const Wall* const walls = walls_.get();
    cavity[count - 2] = end_;
    cavity[count - 1] = end_ + 4;
    end_ += 8;
    last_ = cavity[0];
    for (size_t i = 0; i < count; ++i) wall_from[walls[i].start] = cavity[i];
    for (size_t i = 0; i < count; ++i) {
      const auto [start, end, outside] = walls[i];
      const uint32_t triangle = cavity[i];
      const uint32_t after = wall_from[end];
      slots[triangle] = {vertex, outside};
      slots[triangle + 1] = {start, after + 2};
      slots[triangle + 2].corner = end;
      slots[after + 2].facing = triangle + 1;
      slots[outside].facing = triangle;
    }
  }

  const glm::ivec2* points_;
  // These are never filled beforehand, since most of the next three is never touched.
  std::unique_ptr<Slot[]> slots_;
  std::unique_ptr<uint32_t[]> cavity_;
  std::unique_ptr<Wall[]> walls_;
  std::unique_ptr<Wall[]> tried_;
  /// For each vertex round the cavity, the new triangle on the wall that starts there.
  std::unique_ptr<uint32_t[]> wall_from_;
  uint32_t end_ = 16;
  uint32_t last_ = 0;
};

}  // namespace

void sort_triangles(std::vector<glm::uvec3>& triangles, size_t vertex_count) {
  for (glm::uvec3& corners : triangles) {
    while (corners.x > std::min(corners.y, corners.z)) corners = {corners.y, corners.z, corners.x};
  }
  Buckets<glm::uvec3> fans(
      triangles.size(), vertex_count, [&](size_t i) { return triangles[i].x; },
      [&](size_t i) { return triangles[i]; });
  fans.sort_each([](const glm::uvec3& a, const glm::uvec3& b) { return a.y < b.y; });
  triangles = std::move(fans.items);
}

bool lies_in_circle(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c, glm::ivec2 p) {
  return is_in_circle(a, b, c, p);
}

std::vector<glm::uvec3> delaunay_triangles(std::span<const glm::ivec3> points) {
  const std::vector<uint32_t> order = insertion_order(points);
  std::vector<glm::ivec3> ordered;
  ordered.reserve(points.size());
  for (const uint32_t number : order) ordered.push_back(points[number]);
  std::vector<RepeatedPoint> repeats;
  std::vector<glm::uvec3> triangles = delaunay_of_ordered(ordered, repeats);
  for (glm::uvec3& corners : triangles)
    corners = {order[corners.x], order[corners.y], order[corners.z]};
  return triangles;
}

std::vector<glm::uvec3> delaunay_of_ordered(std::span<const glm::ivec3> points,
                                            std::vector<RepeatedPoint>& repeats) {
  if (points.size() < 3) return {};
  const glm::ivec2 low = plan_bounds(points).low;
  // The first three must make a triangle.
  std::vector<uint32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  const auto second = std::ranges::find_if(order, [&](uint32_t number) {
    return glm::ivec2(points[number]) != glm::ivec2(points[order[0]]);
  });
  if (second == order.end()) return {};
  std::swap(order[1], *second);
  const auto turn_to = [&](uint32_t third) {
    return twice_area(points[order[0]], points[order[1]], points[third]);
  };
  const auto third = std::find_if(order.begin() + 2, order.end(),
                                  [&](uint32_t number) { return turn_to(number) != 0; });
  if (third == order.end()) return {};
  std::swap(order[2], *third);
  if (turn_to(order[2]) < 0) std::swap(order[0], order[1]);

  // Vertex 0 is the one beyond the hull.
  std::vector<glm::ivec2> ordered(points.size() + 1, glm::ivec2(-1));
  for (size_t i = 0; i < order.size(); ++i) ordered[i + 1] = glm::ivec2(points[order[i]]) - low;
  Triangulator triangulator(ordered);
  for (uint32_t vertex = 4; vertex < ordered.size(); ++vertex) {
    if (const uint32_t kept = triangulator.insert(vertex); kept != vertex)
      repeats.push_back({order[vertex - 1], order[kept - 1]});
  }

  std::vector<glm::uvec3> triangles;
  triangles.reserve(2 * points.size());
  triangulator.visit_triangles([&](uint32_t a, uint32_t b, uint32_t c) {
    triangles.emplace_back(order[a - 1], order[b - 1], order[c - 1]);
  });
  return triangles;
}

}  // namespace talus
