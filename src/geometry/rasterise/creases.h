#pragma once

#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

/// A face that rises more than this for each unit across counts as a wall.
inline constexpr double steepest_ground = 16;

/// The points of a top surface that a grid of samples misses.
struct MissedPoints {
  /// The vertices, and the places where edges cross the grid's lines. Together with the samples,
  /// these are the corners of every flat piece of every square.
  std::vector<glm::dvec3> creases;
  /// A finer grid in each square where a slot, a fence or a corner passes between the samples.
  std::vector<glm::dvec3> narrows;
  /// A crease is left out if the way to a sample beside it is as steep as this.
  double steepest = steepest_ground;
};

/// All three coordinates are in units of the grid, whose samples lie at whole numbers. What is
/// narrow counts only if it is higher or lower than the samples round it by `tolerance`. The result
/// is the points in `box`, whose sides are whole, and does not depend on the triangles' order.
[[nodiscard]] MissedPoints missed_points(std::span<const glm::dvec3> positions,
                                         std::span<const glm::uvec3> triangles, const Box2& box,
                                         double tolerance);

}  // namespace talus
