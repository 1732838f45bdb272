#pragma once

#include <optional>

#include "runtime/heightfield/heightfield.h"
#include "runtime/mesh/triangle_grid.h"
#include "talus/runtime/tile_buffers.h"

/// Tiles as streams hold them: the caller's buffers, and what selection and drawn heights need.
namespace talus {

/// The part of a height tile that only its stream sees.
struct HeldEdits {
  /// The version of the edits that the tile shows.
  uint64_t version = 0;
  BlockRanges ranges;
  /// A coarse tile's values before any edit, wherever edits have shifted them.
  SparsePlane<std::optional<glm::i8vec4>> stored_normals;
  SparsePlane<PaintWeights> stored_paint;
};

struct HeldHeights : HeightBuffers {
  /// An update changes this in place, which spares a copy of buffers that stay the same.
  mutable HeldEdits edits;

  [[nodiscard]] uint64_t held_bytes() const {
    return bytes() + sizeof(HeldHeights) + edits.stored_normals.bytes() +
           edits.stored_paint.bytes();
  }
};

struct HeldMesh : MeshBuffers {
  /// Absent for a tile that is cut from its parent, whose grid serves for it.
  std::optional<TriangleGrid> grid;
};

[[nodiscard]] HeldHeights load_heights(const Terrain& terrain, TileKey key,
                                       const BufferOptions& options);
[[nodiscard]] HeldMesh load_mesh(const Terrain& terrain, TileKey key, const BufferOptions& options);

/// `own` is in the terrain's own coordinates, and of any length.
[[nodiscard]] glm::i8vec4 packed_normal(const Terrain& terrain, const BufferOptions& options,
                                        const glm::dvec3& own);
/// For a terrain with no normal layer. `reader` reads the tile's level.
[[nodiscard]] glm::i8vec4 normal_from_heights(const Terrain& terrain, const BufferOptions& options,
                                              SampleReader& reader, TileKey key, glm::ivec2 texel);

[[nodiscard]] inline glm::dvec3 with_axes(const BufferOptions& options, const glm::dvec3& v) {
  return options.y_up ? glm::dvec3(v.x, v.z, -v.y) : v;
}

}  // namespace talus
