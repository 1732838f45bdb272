#pragma once

#include <array>
#include <optional>
#include <vector>

#include "formats/normal_tile.h"

/// Makes a heightfield's tiles from its finest samples, level by level.
namespace talus {

/// A rectangle of finest samples.
struct HeightWindow {
  /// The terrain's sample that is (0, 0) here.
  glm::ivec2 first{0};
  Grid<int32_t> codes;
  /// Empty, or 1 for each hole.
  Grid<uint8_t> holes;
  /// As HeightTile::invented.
  Grid<uint8_t> invented;
};

/// A height tile and its normal tile, with all that the level above needs.
struct HeightNode {
  TileEntry entry;
  HeightTile heights;
  Grid<OctNormal> normals;
  /// Only at the finest level.
  std::optional<HeightRing> ring;
  /// HeightfieldLayout::spans of the ground under this node, in codes.
  std::vector<int32_t> spans;

  [[nodiscard]] Bytes height_bytes() const { return encode_height_tile(heights); }
  [[nodiscard]] Bytes normal_bytes() const {
    return ring ? encode_normal_tile(*ring) : encode_normal_tile(normals);
  }
};

/// `window` must hold the tile's samples, and one more all round where the terrain has them.
[[nodiscard]] HeightNode make_finest_node(const HeightfieldLayout& layout, TileKey key,
                                          const HeightWindow& window);

/// `children` are by quadrant, and null exactly where the layout has no tile.
[[nodiscard]] HeightNode make_parent_node(const HeightfieldLayout& layout, TileKey key,
                                          const std::array<const HeightNode*, 4>& children);

/// Describes the height and normal layers in the table: their root and details, and the extent and
/// range of the heights. `root` is null for a shard, which leaves the range and the spans unknown.
void describe_heightfield(HeightfieldLayout layout, const HeightNode* root, LayerInfo& heights,
                          LayerInfo& normals);

}  // namespace talus
