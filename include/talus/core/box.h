#pragma once

#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>
#include <limits>

namespace talus {

/// A closed, axis-aligned box. It starts empty and grows by `add`.
template <glm::length_t N>
struct Box {
  using Point = glm::vec<N, double>;

  Point low{std::numeric_limits<double>::infinity()};
  Point high{-std::numeric_limits<double>::infinity()};

  [[nodiscard]] bool empty() const { return !glm::all(glm::lessThanEqual(low, high)); }
  [[nodiscard]] Point size() const { return high - low; }
  [[nodiscard]] Point centre() const { return (low + high) * 0.5; }

  void add(const Point& point) { add(Box{point, point}); }
  void add(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }

  /// False for a point with a NaN.
  [[nodiscard]] bool contains(const Point& point) const {
    return glm::all(glm::lessThanEqual(low, point)) && glm::all(glm::lessThanEqual(point, high));
  }
  /// True also for boxes that only touch.
  [[nodiscard]] bool intersects(const Box& other) const { return !intersection(other).empty(); }
  [[nodiscard]] Box intersection(const Box& other) const {
    return {glm::max(low, other.low), glm::min(high, other.high)};
  }
  [[nodiscard]] Box grown(double margin) const { return {low - margin, high + margin}; }

  bool operator==(const Box&) const = default;
};

using Box2 = Box<2>;
using Box3 = Box<3>;

}  // namespace talus
