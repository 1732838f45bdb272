// Incremental insertion after Bowyer (1981) and Watson (1981). Ties are broken as in Edelsbrunner
// and Mücke's simulation of simplicity (1990).

#include "geometry/scattered/delaunay_triangles.h"

#include <algorithm>
#include <array>
#include <glm/common.hpp>
#include <memory>

#include "geometry/scattered/insertion_order.h"

namespace talus {
namespace {

__extension__ using Wide = __int128;

int64_t turn_of(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c) {
  return int64_t{b.x - a.x} * (c.y - a.y) - int64_t{b.y - a.y} * (c.x - a.x);
}

/// A point as seen from the one being tested, and its squared distance.
struct Seen {
  Seen(glm::ivec2 point, glm::ivec2 origin)
      : x(int64_t{point.x} - origin.x), y(int64_t{point.y} - origin.y), squared(x * x + y * y) {}

  int64_t x;
  int64_t y;
  int64_t squared;
};

/// Of four points on a circle, the last from west to east counts as just outside it.
[[gnu::noinline]] bool wins_tie(const Seen& a, const Seen& b, const Seen& c) {
  const auto key = [](const Seen& point) { return std::pair(point.x, point.y); };
  const auto last = std::max({key(a), key(b), key(c)});
  if (last < std::pair<int64_t, int64_t>(0, 0)) return false;
  if (last == key(a)) return b.x * c.y > c.x * b.y;
  return last == key(b) ? c.x * a.y > a.x * c.y : a.x * b.y > b.x * a.y;
}

inline bool holds_origin(const Seen& a, const Seen& b, const Seen& c) {
  const Wide sum = Wide{a.squared} * (b.x * c.y - c.x * b.y) +
                   Wide{b.squared} * (c.x * a.y - a.x * c.y) +
                   Wide{c.squared} * (a.x * b.y - b.x * a.y);
  if (sum == 0) [[unlikely]]
    return wins_tie(a, b, c);
  return sum > 0;
}

/// Each edge of the hull has a triangle outside it, whose third corner is `beyond`.
class Triangulator {
 public:
  /// Starts with the first three points, which must turn left.
  explicit Triangulator(std::span<const glm::ivec2> points)
      : points_(points.data()),
        triangles_(std::make_unique_for_overwrite<Triangle[]>(2 * points.size())),
        cavity_(std::make_unique_for_overwrite<uint32_t[]>(points.size() + 3)),
        walls_(std::make_unique_for_overwrite<Wall[]>(points.size() + 3)),
        untested_(std::make_unique_for_overwrite<Wall[]>(points.size() + 3)) {
    triangles_[0] = {{1, 2, 3}, {4, 8, 12}};
    triangles_[1] = {{2, 1, beyond}, {0, 14, 9}};
    triangles_[2] = {{3, 2, beyond}, {1, 6, 13}};
    triangles_[3] = {{1, 3, beyond}, {2, 10, 5}};
  }

  /// Returns the vertex that has its place, which is an earlier one for a repeat.
  uint32_t insert(uint32_t vertex) {
    const glm::ivec2 point = points_[vertex];
    bool is_on_edge = false;
    const uint32_t triangle = locate(point, is_on_edge);
    if (is_on_edge) [[unlikely]] {
      for (const uint32_t corner : triangles_[triangle].corners) {
        if (points_[corner] == point) return corner;
      }
    }
    fill_cavity(vertex, dig_cavity(point, triangle));
    return vertex;
  }

  template <class Visit>
  void visit_triangles(Visit visit) const {
    for (uint32_t i = 0; i < count_; ++i) {
      if (!is_outside(i)) visit(triangles_[i].corners);
    }
  }

  static constexpr uint32_t beyond = 0;

 private:
  /// Edge i of a triangle runs from its corner i to the next, and is named 4 x triangle + i.
  struct Triangle {
    std::array<uint32_t, 3> corners;
    std::array<uint32_t, 3> twins;
  };
  /// An edge of the cavity, which runs counter-clockwise round it to the vertex `end`.
  struct Wall {
    uint32_t end;
    uint32_t outside;
  };

  static uint32_t next(uint32_t i) { return (0b00'10'01 >> (2 * i)) & 3; }
  static uint32_t previous(uint32_t i) { return (0b01'00'10 >> (2 * i)) & 3; }

  [[nodiscard]] bool is_outside(uint32_t triangle) const {
    const auto [a, b, c] = triangles_[triangle].corners;
    return std::min({a, b, c}) == beyond;
  }

  /// A triangle that must make way for the point.
  [[nodiscard]] uint32_t locate(glm::ivec2 point, bool& is_on_edge) const {
    uint32_t at = last_;
    if (is_outside(at)) {
      const auto [a, b, c] = triangles_[at].corners;
      at = triangles_[at].twins[a == beyond ? 1 : b == beyond ? 2 : 0] >> 2;
    }
    for (;;) {
      const Triangle& triangle = triangles_[at];
      const auto [a, b, c] = triangle.corners;
      const int64_t first = turn_of(points_[a], points_[b], point);
      const int64_t second = turn_of(points_[b], points_[c], point);
      const int64_t third = turn_of(points_[c], points_[a], point);
      if ((first | second | third) >= 0) {
        is_on_edge = std::min(first, second) == 0;
        return at;
      }
      const int way = int{first >= 0} + (int{first >= 0} & int{second >= 0});
      at = triangle.twins[way] >> 2;
      if (is_outside(at)) return at;
    }
  }

  /// The circle of a triangle outside the hull is the half-plane beyond its edge, and that edge.
  [[gnu::noinline]] [[nodiscard]] bool sees_hull(uint32_t a, uint32_t b, uint32_t c,
                                                 glm::ivec2 point) const {
    const glm::ivec2 from = points_[a == beyond ? b : b == beyond ? c : a];
    const glm::ivec2 to = points_[a == beyond ? c : b == beyond ? a : b];
    const int64_t turn = turn_of(from, to, point);
    if (turn != 0) return turn > 0;
    return int64_t{from.x - point.x} * (to.x - point.x) +
               int64_t{from.y - point.y} * (to.y - point.y) <
           0;
  }

  /// Returns the number of its walls. No vertex lies inside the cavity, so its triangles form a
  /// tree, and none is met twice.
  size_t dig_cavity(glm::ivec2 point, uint32_t triangle) {
    const Triangle* const triangles = triangles_.get();
    const glm::ivec2* const points = points_;
    const Triangle& first = triangles[triangle];
    uint32_t* cavity = cavity_.get();
    Wall* walls = walls_.get();
    Wall* const tested = untested_.get();
    Wall* untested = tested;
    *cavity++ = triangle;
    *untested++ = {first.corners[0], first.twins[2]};
    *untested++ = {first.corners[2], first.twins[1]};
    Wall wall{first.corners[1], first.twins[0]};
    uint32_t start = first.corners[0];
    for (;;) {
      const Triangle& other = triangles[wall.outside >> 2];
      const uint32_t i = wall.outside & 3;
      const uint32_t far = other.corners[previous(i)];
      const bool makes_way = std::min({start, far, wall.end}) == beyond
                                 ? sees_hull(start, far, wall.end, point)
                                 : holds_origin({points[start], point}, {points[far], point},
                                                {points[wall.end], point});
      if (makes_way) {
        *cavity++ = wall.outside >> 2;
        *untested++ = {wall.end, other.twins[previous(i)]};
        wall = {far, other.twins[next(i)]};
        continue;
      }
      *walls++ = wall;
      if (untested == tested) return walls - walls_.get();
      start = wall.end;
      wall = *--untested;
    }
  }

  void fill_cavity(uint32_t vertex, size_t count) {
    Triangle* const triangles = triangles_.get();
    uint32_t* const cavity = cavity_.get();
    const Wall* const walls = walls_.get();
    cavity[count - 2] = count_++;
    cavity[count - 1] = count_++;
    cavity[count] = last_ = cavity[0];
    uint32_t from = walls[count - 1].end;
    uint32_t before = 4 * cavity[count - 1] + 2;
    for (size_t i = 0; i < count; ++i) {
      const auto [end, outside] = walls[i];
      const uint32_t triangle = cavity[i];
      triangles[triangle] = {{vertex, from, end}, {before, outside, 4 * cavity[i + 1]}};
      triangles[outside >> 2].twins[outside & 3] = 4 * triangle + 1;
      from = end;
      before = 4 * triangle + 2;
    }
  }

  const glm::ivec2* points_;
  // These are never filled beforehand, since most of the last three is never touched.
  std::unique_ptr<Triangle[]> triangles_;
  std::unique_ptr<uint32_t[]> cavity_;
  std::unique_ptr<Wall[]> walls_;
  std::unique_ptr<Wall[]> untested_;
  uint32_t count_ = 4;
  uint32_t last_ = 0;
};

}  // namespace

bool lies_in_circle(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c, glm::ivec2 p) {
  return holds_origin({a, p}, {b, p}, {c, p});
}

std::vector<glm::uvec3> delaunay_triangles(std::span<const glm::ivec3> points) {
  std::vector<RepeatedPoint> repeats;
  return delaunay_triangles(points, repeats);
}

std::vector<glm::uvec3> delaunay_triangles(std::span<const glm::ivec3> points,
                                           std::vector<RepeatedPoint>& repeats) {
  if (points.size() < 3) return {};
  glm::ivec2 low = points[0];
  glm::ivec2 high = low;
  for (const glm::ivec2 point : points) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  std::vector<uint32_t> order = insertion_order(points, low, high);
  const auto second = std::ranges::find_if(order, [&](uint32_t number) {
    return glm::ivec2(points[number]) != glm::ivec2(points[order[0]]);
  });
  if (second == order.end()) return {};
  std::swap(order[1], *second);
  const auto turn_to = [&](uint32_t third) {
    return turn_of(points[order[0]], points[order[1]], points[third]);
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
  triangulator.visit_triangles([&](const std::array<uint32_t, 3>& corners) {
    triangles.emplace_back(order[corners[0] - 1], order[corners[1] - 1], order[corners[2] - 1]);
  });
  return triangles;
}

}  // namespace talus
