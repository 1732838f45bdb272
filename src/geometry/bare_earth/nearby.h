#pragma once

#include <array>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "geometry/bare_earth/low_points.h"

namespace talus::bare_earth {

/// The farthest that any step looks for neighbours, in metres. The grids that the steps are given
/// have an empty border of this width.
inline constexpr int search_radius = 16;

/// Some points near one, as offsets from it.
class Neighbours {
 public:
  static constexpr int capacity = 32;

  void add(glm::vec3 offset) { offsets_[size_++] = offset; }
  void remove(int index) { offsets_[index] = offsets_[--size_]; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] std::span<const glm::vec3> offsets() const {
    return std::span(offsets_).first(size_);
  }

 private:
  std::array<glm::vec3, capacity> offsets_;
  int size_ = 0;
};

/// Finds the points within a radius of others. `points` must outlive it.
class Neighbourhood {
 public:
  Neighbourhood(const LowPoints& points, int radius);

  /// From a square's place in the grid's values to those of the others, nearest first.
  [[nodiscard]] std::span<const int> steps() const { return steps_; }

  /// Of the `count` nearest points that are marked in `among`, those that are marked in `wanted`.
  [[nodiscard]] Neighbours nearest(glm::ivec2 square, int count, const Marks& among,
                                   const Marks& wanted) const;
  [[nodiscard]] Neighbours nearest(glm::ivec2 square, int count, const Marks& wanted) const {
    return nearest(square, count, wanted, wanted);
  }

 private:
  const LowPoints& points_;
  std::vector<int> steps_;
};

}  // namespace talus::bare_earth
