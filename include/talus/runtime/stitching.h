#pragma once

#include <cstdint>
#include <glm/vec2.hpp>
#include <vector>

#include "talus/runtime/patches.h"

/// Index and vertex buffers for patches.
namespace talus {

/// The shared patch's triangles, counter-clockwise from above. Vertex (x, y) is number
/// y * (patch_quads + 1) + x. Odd vertices on `coarser_edges` are left out, which stitches those
/// edges to their neighbours; nine patterns occur. A renderer that morphs needs only pattern 0.
[[nodiscard]] std::vector<uint16_t> patch_indices(int patch_quads, uint8_t coarser_edges = 0);

/// A rectangle of samples to keep in one vertex buffer, southern row first. Vertex `v` is sample
/// min(first + v * stride, grid.quads).
struct VertexBlock {
  glm::ivec2 first{0};
  int stride = 1;
  glm::ivec2 vertices{0};
};

/// Divides a grid among fixed vertex buffers, for renderers that rebuild indices each frame. Each
/// patch lies in one buffer; those too wide for a finest one get sparser buffers of their own.
class VertexBlocks {
 public:
  /// `limit` is the most vertices along a buffer's side, as in 513. Throws Error unless it holds a
  /// patch.
  VertexBlocks(const PatchGrid& grid, int patch_quads, int limit);

  [[nodiscard]] const std::vector<VertexBlock>& blocks() const { return blocks_; }
  /// The position in `blocks` of the one that holds the patch.
  [[nodiscard]] size_t block_of(const PatchNode& patch) const;
  /// Appends the patch's stitched triangles, as indices into its block.
  void append_indices(const Patch& patch, std::vector<uint32_t>& indices) const;

 private:
  /// Blocks of one stride, row by row.
  struct Tier {
    size_t first_block = 0;
    int columns = 0;
    int64_t quads = 0;
  };

  int patch_quads_;
  std::vector<Tier> tiers_;
  std::vector<VertexBlock> blocks_;
};

}  // namespace talus
