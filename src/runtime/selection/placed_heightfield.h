#pragma once

#include <span>

#include "runtime/heightfield/ground_snapshot.h"
#include "runtime/heightfield/height_tiles.h"
#include "talus/runtime/patches.h"

/// What every PatchSource over a heightfield shares. Heights are rounded as HeightBuffers rounds
/// them, so that the CPU's geometry is the one that a shader makes.
namespace talus {

/// Metres above the placement's offset.
[[nodiscard]] inline float buffered_height(const Placement& placement, double own) {
  return static_cast<float>(placement.scale.z * own);
}

/// The tile that a node's vertices are in.
[[nodiscard]] inline TileKey tile_of(const HeightTiles& tiles, const PatchNode& node) {
  return tiles.tile_over(node.first, std::max(tiles.depth - node.lod, 0));
}

/// The texel of that tile which holds one of the node's samples.
[[nodiscard]] inline glm::ivec2 texel_of(const HeightTiles& tiles, TileKey key, glm::ivec2 sample) {
  // Rounding up finds the last sample, which may lie short of its texel.
  const int shift = tiles.depth - key.level;
  return ((sample + ((1 << shift) - 1)) >> shift) - corner_of(key);
}

[[nodiscard]] PatchGrid heightfield_grid(const Terrain& terrain);
/// Throws Error if any of them is not a heightfield.
[[nodiscard]] PatchSeams heightfield_seams(const Terrain& terrain,
                                           std::span<const Terrain> neighbours);
/// `ranges` are those of the node's tile.
[[nodiscard]] HeightRange node_heights(const Terrain& terrain, const BlockRanges& ranges,
                                       const PatchNode& node);
/// PatchSource::largest_span: of one ground at one moment, and of all of them as they are now.
[[nodiscard]] double ground_node_span(const GroundSnapshot& ground, const Placement& placement,
                                      const PatchNode& node);
[[nodiscard]] double largest_node_span(const Terrain& terrain, std::span<const Terrain> neighbours,
                                       const PatchNode& node);

}  // namespace talus
