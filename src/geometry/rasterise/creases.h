#pragma once

#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "talus/core/box.h"

namespace talus {

/// A face that rises more than this for each unit across counts as a wall.
inline constexpr double steepest_ground = 16;

/// Finds the points of the triangles' top surface that a grid of samples misses: the vertices, and
/// the places where edges cross the grid's lines. Together with the samples, these are the corners
/// of every flat piece of every square. All three coordinates are in units of the grid, whose
/// samples lie at whole numbers. The result is the points in `box`, sorted, and does not depend on
/// the triangles' order.
[[nodiscard]] std::vector<glm::dvec3> crease_points(std::span<const glm::dvec3> positions,
                                                    std::span<const glm::uvec3> triangles,
                                                    const Box2& box);

}  // namespace talus
