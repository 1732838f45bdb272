#pragma once

#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <span>
#include <vector>

#include "talus/core/grid.h"

namespace talus {

/// The highest point of some triangles over each sample of a grid.
///
/// A sample on a triangle's edge or corner belongs to it, so none is lost between neighbours.
/// Vertices are moved by at most 2^-21 of the spacing. A sample's height depends neither on the
/// window, nor on the triangles' order, nor on the instruction set. For one thread; threads take a
/// window each.
class TopSurface {
 public:
  /// Sample (i, j) lies at `origin + spacing * (i, j)`. The window is the `size` samples from
  /// `first`.
  TopSurface(glm::dvec2 origin, glm::dvec2 spacing, glm::ivec2 first, glm::ivec2 size);

  /// Triangles may be wound either way. Those with no area in plan add nothing. Positions are
  /// finite.
  void add(std::span<const glm::dvec3> positions, std::span<const glm::uvec3> triangles);

  /// The window's heights, NaN where there is no triangle.
  [[nodiscard]] Grid<float> take() &&;

 private:
  glm::dvec2 origin_;
  glm::dvec2 spacing_;
  glm::ivec2 first_;
  Grid<float> heights_;
  std::vector<glm::dvec3> in_samples_;
};

}  // namespace talus
