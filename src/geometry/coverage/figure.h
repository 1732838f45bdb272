#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

/// A shape in plan: all the ground within `reach` of a line or of a filled polygon.
class Figure {
 public:
  /// A few consecutive segments, from `points()[first]` to `points()[last]`, and their bounds.
  struct Run {
    uint32_t first = 0;
    uint32_t last = 0;
    Box2 box;
  };

  /// `rings` may be open or closed and wound either way. The first is the outer one.
  [[nodiscard]] static Figure area(std::span<const std::vector<glm::dvec2>> rings,
                                   double reach = 0);
  /// A single point makes a disc.
  [[nodiscard]] static Figure line(std::span<const glm::dvec2> points, double reach);

  [[nodiscard]] bool filled() const { return filled_; }
  [[nodiscard]] double reach() const { return reach_; }
  /// Includes the reach.
  [[nodiscard]] const Box2& box() const { return box_; }
  /// An area's rings are closed here, with the inside on their left.
  [[nodiscard]] std::span<const glm::dvec2> points() const { return points_; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }

  /// Whether `point` is inside an area's rings.
  [[nodiscard]] bool encloses(glm::dvec2 point) const;
  /// Whether `point` is inside, or within the reach.
  [[nodiscard]] bool covers(glm::dvec2 point) const;

 private:
  Figure(bool filled, double reach) : filled_(filled), reach_(reach) {}
  /// Splits the points from `first` on into runs.
  void add_runs(size_t first);

  bool filled_;
  double reach_;
  Box2 box_;
  std::vector<glm::dvec2> points_;
  std::vector<Run> runs_;
};

/// How far along the segment from `a` to `b` its nearest point to `point` lies, from 0 to 1.
[[nodiscard]] inline double nearest_along(glm::dvec2 a, glm::dvec2 b, glm::dvec2 point) {
  const glm::dvec2 along = b - a;
  const double squared = along.x * along.x + along.y * along.y;
  const double reached = (point.x - a.x) * along.x + (point.y - a.y) * along.y;
  if (reached <= 0) return 0;
  return reached >= squared ? 1 : reached / squared;
}

/// Finds, among many boxes, those that touch another.
class BoxIndex {
 public:
  BoxIndex() = default;
  explicit BoxIndex(std::span<const Box2> boxes);

  /// Their positions in the list that was given, in rising order.
  [[nodiscard]] std::vector<uint32_t> touching(const Box2& box) const;

 private:
  struct Item {
    Box2 box;
    uint32_t position = 0;
  };
  void build(size_t node, std::span<Item> items);
  void collect(size_t node, std::span<const Item> items, const Box2& box,
               std::vector<uint32_t>& found) const;

  std::vector<Item> items_;
  /// A binary tree over halves of `items_`: node n has the children 2n and 2n + 1.
  std::vector<Box2> nodes_;
};

}  // namespace talus
