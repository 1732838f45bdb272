#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

namespace talus {

/// A point that has the same place in plan as another, which stands for it.
struct RepeatedPoint {
  uint32_t repeat = 0;
  uint32_t kept = 0;
};

/// The Delaunay triangles of points in plan, counter-clockwise, as places in `points`. There are
/// none if all lie in one line. They may span at most `lattice_reach` along x and along y.
///
/// Every test is exact, and points on one circle are parted by their coordinates alone. So the set
/// of triangles depends neither on the points' order nor on their origin, and a triangle is the
/// same for any subset that holds its corners.
[[nodiscard]] std::vector<glm::uvec3> delaunay_triangles(std::span<const glm::ivec3> points);
/// The same for points that are in their `insertion_order` already, which keeps each triangle's
/// corners near each other in memory. It lists the points that no triangle uses, as repeats.
[[nodiscard]] std::vector<glm::uvec3> delaunay_of_ordered(std::span<const glm::ivec3> points,
                                                          std::vector<RepeatedPoint>& repeats);

/// Puts a triangulation in an order that follows from its vertices' numbers alone.
void sort_triangles(std::vector<glm::uvec3>& triangles, size_t vertex_count);

/// Whether `p` lies in the circle of a counter-clockwise triangle, as `delaunay_triangles` decides
/// it. The four must differ in plan.
[[nodiscard]] bool lies_in_circle(glm::ivec2 a, glm::ivec2 b, glm::ivec2 c, glm::ivec2 p);

}  // namespace talus
