#pragma once

#include "runtime/heightfield/ground_snapshot.h"

/// What a tile takes from the edits beneath it. None of this reads a tile.
namespace talus {

/// The finest samples under a tile, border included.
[[nodiscard]] inline GridSpan samples_under(const HeightfieldLayout& layout, TileKey key) {
  return {layout.finest_sample(key, {0, 0}),
          layout.finest_sample(key, glm::ivec2(height_tile_quads))};
}

/// Among the texels of a tile's four children together: a child's first, and the terrain's last.
[[nodiscard]] inline glm::ivec2 child_corner(int quadrant) {
  return corner_of(TileKey().child(quadrant));
}
[[nodiscard]] inline glm::ivec2 last_texel_below(const HeightfieldLayout& layout, TileKey key) {
  return (layout.size - 2) / layout.stride(key.level + 1) + 1 - 2 * corner_of(key);
}

/// Sets a node's range and spans, from its blocks at the finest level and else from its children.
void gather_ranges(const HeightTiles& tiles, TileKey key, EditNode& node);

/// Each averages the children's shifts again where they depend on the finest `samples`, with the
/// filter that makes the stored level.
void average_normal_shifts(const HeightfieldLayout& layout, TileKey key, const GridSpan& samples,
                           uint64_t version, EditNode& node);
void average_paint_shifts(const HeightfieldLayout& layout, TileKey key, const GridSpan& samples,
                          uint64_t version, EditNode& node);

}  // namespace talus
