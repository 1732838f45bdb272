#pragma once

#include <atomic>
#include <span>

#include "runtime/heightfield/height_tiles.h"
#include "runtime/terrain/surface.h"

namespace talus {

/// From world points to grid positions, and from the terrain's own heights to the world's.
struct GridPlacement {
  glm::dvec2 origin;
  glm::dvec2 per_metre;
  glm::dvec2 quads;
  double z_offset;
  double z_scale;

  GridPlacement(const HeightfieldLayout& layout, const Placement& placement)
      : origin(placement.to_world({layout.south_west, 0})),
        per_metre(1.0 / (layout.spacing * glm::dvec2(placement.scale))),
        quads(layout.size - 1),
        z_offset(placement.offset.z),
        z_scale(placement.scale.z) {}

  [[nodiscard]] glm::dvec2 position(glm::dvec2 point) const { return (point - origin) * per_metre; }
  /// Whether the position lies in a quad, which the northern and eastern edges do not.
  [[nodiscard]] bool in_quad(glm::dvec2 p) const {
    return p.x >= 0 && p.x < quads.x && p.y >= 0 && p.y < quads.y;
  }
  [[nodiscard]] double world(double height) const { return z_offset + z_scale * height; }
};

/// The finest level's tiles, column by column, each null until it is loaded.
struct FinestTiles {
  const std::atomic<const HeightSamples*>* tiles;
  int rows;
};

inline constexpr size_t height_batch_points = 128;

/// Computes the heights of `height_batch_points` points at once, with exactly the results of single
/// queries. A point that is in no quad, beside a hole or on an unloaded tile gets NaN, and the
/// function then returns false. The same number of `next_points` is prefetched meanwhile.
[[nodiscard]] bool batch_of_heights(const GridPlacement& grid, FinestTiles finest,
                                    Interpolation interpolation, const glm::dvec2* points,
                                    const glm::dvec2* next_points, double* answers);

}  // namespace talus
