#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "core/plan_cross.h"
#include "talus/core/box.h"

namespace talus {

/// What is left of a triangle after a few vertical cuts. Heights follow its plane.
class ConvexPiece {
 public:
  ConvexPiece(const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) : points_{a, b, c} {}

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] const glm::dvec3& operator[](int i) const { return points_[i]; }
  [[nodiscard]] const glm::dvec3* begin() const { return points_.data(); }
  [[nodiscard]] const glm::dvec3* end() const { return points_.data() + size_; }

  /// Keeps the part where the linear function `side` is not negative.
  template <class Side>
  void keep(const Side& side) {
    std::array<double, capacity> sides{};
    bool cut = false;
    for (int i = 0; i < size_; ++i) {
      sides[i] = side(points_[i]);
      cut |= sides[i] < 0;
    }
    if (!cut) return;
    const std::array<glm::dvec3, capacity> old = points_;
    const int old_size = size_;
    size_ = 0;
    for (int i = 0; i < old_size && size_ + 2 <= capacity; ++i) {
      const int next = (i + 1) % old_size;
      if (sides[i] >= 0) points_[size_++] = old[i];
      if (sides[i] * sides[next] >= 0) continue;
      // Interpolate from the end that is kept, so that both triangles of an edge cut it at the same
      // point.
      const int in = sides[i] > 0 ? i : next;
      const int out = i + next - in;
      points_[size_++] = old[in] + (old[out] - old[in]) * (sides[in] / (sides[in] - sides[out]));
    }
  }

  void keep_within(const Box2& box) {
    for (const int axis : {0, 1}) {
      keep([&](const glm::dvec3& p) { return p[axis] - box.low[axis]; });
      keep([&](const glm::dvec3& p) { return box.high[axis] - p[axis]; });
    }
  }

  /// Calls `visit(a, b, c)` for a fan of triangles.
  template <class Visit>
  void fan(const Visit& visit) const {
    for (int i = 2; i < size_; ++i) visit(points_[0], points_[i - 1], points_[i]);
  }

 private:
  static constexpr int capacity = 10;

  std::array<glm::dvec3, capacity> points_;
  int size_ = 3;
};

}  // namespace talus
