#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "talus/formats/draped_feature.h"
#include "talus/runtime/terrain.h"

/// Lays lines and areas on the finest ground. Points are as for Terrain's queries. Each function
/// may wait for the disk, is safe from several threads, and throws Error for a point that is not
/// finite.
namespace talus {

/// One line for each unbroken stretch of `path`, in order: holes and the terrain's edge split it.
/// The path's own points are kept, and more are added until the line is within `tolerance` metres
/// of the ground, vertically, all along. At a wall, two points share a place.
[[nodiscard]] std::vector<std::vector<glm::dvec3>> drape_line(const Terrain& terrain,
                                                              std::span<const glm::dvec2> path,
                                                              double tolerance = 0.02);

/// The ground under some triangles, given as three `corners` each: they are cut along the ground's
/// own edges, so the surface lies exactly on it. It does not climb walls.
[[nodiscard]] DrapedSurface drape_triangles(const Terrain& terrain,
                                            std::span<const glm::dvec2> corners);

/// A strip `width` metres wide along `line`, level from side to side, with mitred bends. `metres`
/// is the length of one unit of x and of y.
[[nodiscard]] DrapedSurface make_ribbon(std::span<const glm::dvec3> line, double width,
                                        glm::dvec2 metres = {1, 1});

/// The same strip laid exactly on the ground. The line's heights are ignored.
[[nodiscard]] DrapedSurface drape_ribbon(const Terrain& terrain, std::span<const glm::dvec3> line,
                                         double width);

}  // namespace talus
