#pragma once

#include <array>
#include <cstdint>
#include <glm/ext/vector_int3_sized.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

/// No coordinate of a LatticeMesh is larger, so that products of differences fit in 64 bits.
inline constexpr int lattice_reach = 1 << 30;

inline constexpr uint32_t no_index = UINT32_MAX;

/// As std::min and std::max, but by value, which compiles to one instruction and no branch.
template <class T>
[[nodiscard]] T least(T a, T b) {
  return a < b ? a : b;
}
template <class T>
[[nodiscard]] T greatest(T a, T b) {
  return a > b ? a : b;
}

struct Face {
  /// Counter-clockwise from above, unless it is a wall.
  std::array<uint32_t, 3> corners{};
  uint16_t material = 0;
  /// Set for a face within about half a degree of vertical.
  bool wall = false;
  /// Set where welding or closing a T-junction has moved the face.
  bool mended = false;
  /// Set for a face that shows its lower side, such as a ceiling. Its corners are still in the
  /// order of the ground's.
  bool underside = false;
};

/// Triangles whose vertices are whole numbers of steps from an origin, so that every test on them
/// is exact and gives the same answer wherever that origin is.
struct LatticeMesh {
  double steps_per_metre = 1000;
  glm::i64vec3 origin{0};
  std::vector<glm::ivec3> vertices;
  std::vector<Face> faces;
  /// Empty, or a unit vector for each vertex.
  std::vector<glm::vec3> normals;

  /// In the terrain's coordinates.
  [[nodiscard]] glm::dvec3 position(uint32_t vertex) const {
    return glm::dvec3(origin + glm::i64vec3(vertices[vertex])) / steps_per_metre;
  }
  /// The lattice point nearest to a position in the terrain's coordinates.
  [[nodiscard]] glm::ivec3 nearest(const glm::dvec3& position) const {
    return glm::ivec3(glm::i64vec3(glm::floor(position * steps_per_metre + 0.5)) - origin);
  }
};

/// A closed rectangle of lattice points.
struct LatticeRect {
  glm::ivec2 low{0};
  glm::ivec2 high{0};

  [[nodiscard]] bool contains(const glm::ivec3& p) const {
    return p.x >= low.x && p.x <= high.x && p.y >= low.y && p.y <= high.y;
  }
  [[nodiscard]] bool intersects(const LatticeRect& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y &&
           other.low.y <= high.y;
  }
  [[nodiscard]] LatticeRect grown(int by) const { return {low - by, high + by}; }
};

[[nodiscard]] inline LatticeRect plan_bounds(const glm::ivec3& a, const glm::ivec3& b,
                                             const glm::ivec3& c) {
  return {{least(a.x, least(b.x, c.x)), least(a.y, least(b.y, c.y))},
          {greatest(a.x, greatest(b.x, c.x)), greatest(a.y, greatest(b.y, c.y))}};
}

/// There must be at least one point.
[[nodiscard]] inline LatticeRect plan_bounds(std::span<const glm::ivec3> points) {
  LatticeRect bounds{points[0], points[0]};
  for (const glm::ivec3& point : points) {
    bounds.low = {least(bounds.low.x, point.x), least(bounds.low.y, point.y)};
    bounds.high = {greatest(bounds.high.x, point.x), greatest(bounds.high.y, point.y)};
  }
  return bounds;
}

/// Twice the area of a triangle in plan, positive if it is counter-clockwise.
[[nodiscard]] inline int64_t plan_area(const glm::ivec3& a, const glm::ivec3& b,
                                       const glm::ivec3& c) {
  return (int64_t{b.x} - a.x) * (int64_t{c.y} - a.y) - (int64_t{b.y} - a.y) * (int64_t{c.x} - a.x);
}

/// The triangle's normal, as long as twice its area.
[[nodiscard]] inline glm::dvec3 area_normal(const glm::ivec3& a, const glm::ivec3& b,
                                            const glm::ivec3& c) {
  const glm::i64vec3 u = glm::i64vec3(b) - glm::i64vec3(a);
  const glm::i64vec3 v = glm::i64vec3(c) - glm::i64vec3(a);
  return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

/// Whether the triangle meets the rectangle in plan.
[[nodiscard]] inline bool meets(const LatticeRect& rect, const glm::ivec3& a, const glm::ivec3& b,
                                const glm::ivec3& c) {
  if (!rect.intersects(plan_bounds(a, b, c))) return false;
  if (rect.contains(a)) return true;
  const auto parts = [&](const glm::ivec3& from, const glm::ivec3& to, const glm::ivec3& third) {
    const bool east = to.y < from.y;
    const bool north = to.x > from.x;
    const glm::ivec3 leftmost(east ? rect.high.x : rect.low.x, north ? rect.high.y : rect.low.y, 0);
    const glm::ivec3 rightmost(east ? rect.low.x : rect.high.x, north ? rect.low.y : rect.high.y,
                               0);
    const int64_t side = plan_area(from, to, third);
    return (side >= 0 && plan_area(from, to, leftmost) < 0) ||
           (side <= 0 && plan_area(from, to, rightmost) > 0);
  };
  return !parts(a, b, c) && !parts(b, c, a) && !parts(c, a, b);
}

}  // namespace talus
