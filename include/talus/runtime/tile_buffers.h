#pragma once

#include <cstdint>
#include <glm/ext/vector_int4_sized.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <vector>

#include "talus/formats/paint_tiles.h"
#include "talus/runtime/patches.h"
#include "talus/runtime/terrain.h"

/// Tiles as a graphics device wants them, placed in the world.
namespace talus {

struct BufferOptions {
  /// Gives vectors as (x, z, -y): x east, y up and z south. Views and queries stay z-up.
  bool y_up = false;
  /// Heightfields: also reads the normal map, and the splatmaps if there are any.
  bool normals = true;
  bool splat = false;
};

/// One tile of a heightfield, as textures. Level 0 is one tile over everything, and each level
/// halves the stride. Texel (x, y) is sample min(first + (x, y) * stride, grid.quads), southern row
/// first, so neighbours repeat their border and a coarse tile's heights are exact copies.
struct HeightBuffers {
  static constexpr int side = 257;

  TileKey key;
  glm::ivec2 first{0};
  int stride = 1;
  /// Metres above the placement's offset, NaN for a hole.
  std::vector<float> heights;
  /// The global normal map, which averages the finest normals. 127 is 1, and w is 0.
  std::vector<glm::i8vec4> normals;
  SplatTile splat;
  /// The texels to upload. That is all of them, unless a stream reports the tile again after an
  /// edit: they then hold all that differs from the buffers that it last reported.
  glm::ivec2 changed_first{0};
  glm::ivec2 changed_size{side};

  [[nodiscard]] uint64_t bytes() const;
};

/// Where a patch's heights are: vertex `v` reads texel `min(first + v * step, 256)` of the tile.
struct PatchTexels {
  TileKey tile;
  glm::ivec2 first{0};
  int step = 1;
};

/// One mesh tile. Vertex arrays have one item a vertex.
struct MeshBuffers {
  TileKey key;
  /// In the world, which on the globe is ECEF.
  glm::dvec3 origin{0};
  /// Metres from `origin`.
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  /// Positions in Terrain::materials. Empty if the tile has none.
  std::vector<uint16_t> materials;
  /// Three for each triangle, counter-clockwise from the side that it faces: first the surface,
  /// then skirts below its borders. On the globe they hide the gaps between levels. In the local
  /// frame borders meet exactly, and shallow skirts only cover the rounding of floats.
  std::vector<uint32_t> indices;
  /// How many of the indices are the surface's.
  size_t surface_indices = 0;

  [[nodiscard]] uint64_t bytes() const;
};

/// These read one tile now, from any thread, and throw an Error that names it if it is missing or
/// damaged or if the terrain has the other kind of surface. On the globe, a missing mesh tile whose
/// parent exists is cut from the parent.
[[nodiscard]] HeightBuffers read_height_buffers(const Terrain& terrain, TileKey key,
                                                const BufferOptions& options = {});
[[nodiscard]] MeshBuffers read_mesh_buffers(const Terrain& terrain, TileKey key,
                                            const BufferOptions& options = {});

[[nodiscard]] PatchTexels patch_texels(const Terrain& terrain, const PatchNode& patch);

}  // namespace talus
