#pragma once

#include <optional>

#include "runtime/heightfield/height_tiles.h"
#include "runtime/mesh/triangle_grid.h"
#include "talus/runtime/tile_buffers.h"

/// Tiles as streams hold them: the caller's buffers, and what selection and drawn heights need.
namespace talus {

struct HeldHeights : HeightBuffers {
  BlockRanges ranges;
};

struct HeldMesh : MeshBuffers {
  /// Absent for a tile that is cut from its parent, whose grid serves for it.
  std::optional<TriangleGrid> grid;
};

[[nodiscard]] HeldHeights load_heights(const Terrain& terrain, TileKey key,
                                       const BufferOptions& options);
[[nodiscard]] HeldMesh load_mesh(const Terrain& terrain, TileKey key, const BufferOptions& options);

[[nodiscard]] inline glm::dvec3 with_axes(const BufferOptions& options, const glm::dvec3& v) {
  return options.y_up ? glm::dvec3(v.x, v.z, -v.y) : v;
}

}  // namespace talus
