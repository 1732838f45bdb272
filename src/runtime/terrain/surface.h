#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <span>

#include "talus/runtime/terrain.h"

namespace talus {

inline constexpr double no_ground = std::numeric_limits<double>::quiet_NaN();

/// The points origin + t * direction, for t from `start` to `end`.
struct Stretch {
  glm::dvec3 origin{0};
  glm::dvec3 direction{0};
  double start = 0;
  double end = 0;

  [[nodiscard]] glm::dvec3 at(double t) const { return origin + direction * t; }
  [[nodiscard]] bool empty() const { return !(start <= end); }
  [[nodiscard]] Stretch between(double from, double to) const {
    return {origin, direction, from, to};
  }

  /// The part whose coordinate on `axis` is from `low` to `high`.
  [[nodiscard]] Stretch within(int axis, double low, double high) const {
    if (direction[axis] == 0) {
      return origin[axis] >= low && origin[axis] <= high ? *this : between(1, 0);
    }
    const double a = (low - origin[axis]) / direction[axis];
    const double b = (high - origin[axis]) / direction[axis];
    return between(std::max(start, std::min(a, b)), std::min(end, std::max(a, b)));
  }
  [[nodiscard]] Stretch within(const Box2& box) const {
    return within(0, box.low.x, box.high.x).within(1, box.low.y, box.high.y);
  }
};

/// The triangle that a stretch has met.
struct HitFace {
  /// Of any length and to either side. On the globe it is a gradient: for each degree of longitude,
  /// each of latitude and each metre.
  glm::dvec3 normal{0, 0, 1};
  int material = -1;
};

enum class Interpolation : bool { exact, bilinear };

/// A heightfield or mesh tiles. Everything is in the terrain's own coordinates unless it comes
/// with a Placement.
class Surface {
 public:
  Surface() = default;
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  virtual ~Surface() = default;

  [[nodiscard]] virtual std::span<const TileEntry> index() const = 0;
  virtual void heights(std::span<const glm::dvec2> points, std::span<double> answers,
                       const Placement& placement, Interpolation interpolation) const = 0;
  using GroupVisitor = std::function<void(std::span<const uint32_t> items)>;
  /// Gives every position in `points` once, in groups that lie on one tile or on none.
  virtual void group_by_tile(std::span<const glm::dvec2> points, const Placement& placement,
                             const GroupVisitor& visit) const = 0;
  [[nodiscard]] virtual std::optional<GroundPoint> ground(glm::dvec2 point) const = 0;
  /// The least t at which the stretch meets the ground.
  [[nodiscard]] virtual std::optional<double> first_hit(const Stretch& stretch) const = 0;
  [[nodiscard]] virtual HeightRange height_range(const Box2& area, int coarsest_level) const = 0;
  virtual void visit_triangles(const Box2& area, const Terrain::TriangleVisitor& visit) const = 0;
};

}  // namespace talus
