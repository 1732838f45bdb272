#include "talus/runtime/stitching.h"

#include <bit>

#include "core/fail.h"
#include "runtime/selection/checks.h"
#include "runtime/selection/patch_vertex.h"

namespace talus {
namespace {

/// Stitching is the morph, complete on the coarser edges and not begun anywhere else.
/// `number` gives a vertex's index. Triangles that have collapsed are left out.
template <class Index, class Number>
void append_stitched(int patch_quads, uint8_t coarser_edges, const Number& number,
                     std::vector<Index>& indices) {
  const auto stitched = [&](int x, int y) {
    const glm::ivec2 v(x, y);
    return static_cast<Index>(
        number(on_edges(v, patch_quads, coarser_edges) ? morph_target(v) : v));
  };
  const auto add = [&](Index a, Index b, Index c) {
    if (a != b && b != c && c != a) indices.insert(indices.end(), {a, b, c});
  };
  for (int y = 0; y < patch_quads; ++y) {
    for (int x = 0; x < patch_quads; ++x) {
      add(stitched(x, y), stitched(x + 1, y), stitched(x + 1, y + 1));
      add(stitched(x, y), stitched(x + 1, y + 1), stitched(x, y + 1));
    }
  }
}

}  // namespace

std::vector<uint16_t> patch_indices(int patch_quads, uint8_t coarser_edges) {
  check_patch_quads(patch_quads);
  std::vector<uint16_t> indices;
  append_stitched(
      patch_quads, coarser_edges, [&](glm::ivec2 v) { return v.y * (patch_quads + 1) + v.x; },
      indices);
  return indices;
}

VertexBlocks::VertexBlocks(const PatchGrid& grid, int patch_quads, int limit)
    : patch_quads_(patch_quads) {
  check_patch_quads(patch_quads);
  if (limit <= patch_quads) {
    fail("a vertex buffer of {} vertices a side cannot hold a patch of {}.", limit,
         patch_quads + 1);
  }
  constexpr int widest_block = 1 << 15;
  const int64_t block_quads =
      std::bit_floor(static_cast<unsigned>(std::min(limit - 1, widest_block)));
  const int64_t extent = std::max(grid.quads.x, grid.quads.y);
  for (int64_t stride = 1;; stride *= 2 * block_quads / patch_quads) {
    const int64_t quads = block_quads * stride;
    tiers_.push_back({blocks_.size(), static_cast<int>((grid.quads.x - 1) / quads + 1), quads});
    const auto vertices = [&](int64_t left) {
      return std::min((left - 1) / stride + 1, block_quads) + 1;
    };
    for (int64_t y = 0; y < grid.quads.y; y += quads) {
      for (int64_t x = 0; x < grid.quads.x; x += quads) {
        blocks_.push_back({{x, y},
                           static_cast<int>(stride),
                           {vertices(grid.quads.x - x), vertices(grid.quads.y - y)}});
      }
    }
    if (quads >= std::min<int64_t>(extent, grid.widest_node)) break;
  }
}

size_t VertexBlocks::block_of(const PatchNode& patch) const {
  for (const Tier& tier : tiers_) {
    if (patch.size > tier.quads) continue;
    return tier.first_block + patch.first.y / tier.quads * tier.columns +
           patch.first.x / tier.quads;
  }
  fail("a patch of {} quads is not from the grid of these vertex buffers.", patch.size);
}

void VertexBlocks::append_indices(const Patch& patch, std::vector<uint32_t>& indices) const {
  const VertexBlock& block = blocks_.at(block_of(patch));
  const glm::ivec2 first = (patch.first - block.first) / block.stride;
  const int step = (1 << patch.lod) / block.stride;
  const auto number = [&](glm::ivec2 v) {
    const glm::ivec2 place = glm::min(first + v * step, block.vertices - 1);
    return place.y * block.vertices.x + place.x;
  };
  append_stitched(patch_quads_, patch.coarser_edges, number, indices);
}

}  // namespace talus
