#pragma once

#include <array>
#include <bit>
#include <limits>
#include <memory>
#include <optional>

#include "formats/oct_normal.h"
#include "runtime/heightfield/height_tiles.h"
#include "runtime/heightfield/sparse_plane.h"
#include "talus/formats/paint_tiles.h"

/// What edits have changed, as a quadtree over the tiles that they touch. A published tree never
/// changes: an edit copies the nodes from its tiles up to the root, and shares all the others.
/// docs/internals/edits.md explains the design.
namespace talus {

/// Holds a height without loss in 32 bits: a baked terrain's code, or the bits of an array's float.
struct HeightWords {
  /// For a hole that never had ground. As a float it is minus zero, which `of_float` never gives.
  static constexpr int32_t unknown = std::numeric_limits<int32_t>::min();

  bool are_floats = false;
  double step = 1;

  [[nodiscard]] static int32_t of_float(float height) {
    return std::bit_cast<int32_t>(height + 0.0F);
  }
  /// In the units of HeightSamples: its base plus its value.
  [[nodiscard]] double steps(int32_t word) const {
    return are_floats ? double{std::bit_cast<float>(word)} : static_cast<double>(word);
  }
  [[nodiscard]] double metres(int32_t word) const { return steps(word) * step; }
  /// The most `steps` that a word holds, up or down.
  [[nodiscard]] double most_steps() const {
    return are_floats ? std::numeric_limits<float>::max() : max_height_code;
  }
};

/// One sample, as it is now and as it was before any edit. A hole that was cut keeps its height.
struct EditedSample {
  int32_t now = 0;
  int32_t base = 0;
  bool is_hole = false;
  /// Once set it stays so, which lets a stream take an undone edit out of the tiles that it holds.
  bool was_written = false;

  [[nodiscard]] bool differs() const {
    return now != base || is_hole != (base == HeightWords::unknown);
  }
  bool operator==(const EditedSample&) const = default;
};

/// They sum to 255, or are all 0 for none.
using PaintWeights = std::array<uint8_t, max_splat_layers>;

/// A coarse normal or weight is an average over ground that may not be in memory. Averages are
/// linear, so each level keeps the average of what has changed, in these parts of one unit.
inline constexpr int shift_parts = 64;
using NormalShift = std::array<int16_t, 2>;
using PaintShift = std::array<int16_t, max_splat_layers>;

/// The edits on one tile, of any level. Planes hold only the tile's used samples.
struct EditNode {
  /// The last versions to change anything on or under the tile, and its heights or holes.
  uint64_t version = 0;
  uint64_t ground_version = 0;

  SparsePlane<EditedSample> heights;
  SparsePlane<NormalShift> normal_shifts;
  SparsePlane<PaintShift> paint_shifts;
  /// These three only at the finest level.
  SparsePlane<std::optional<OctNormal>> normals;
  SparsePlane<PaintWeights> paint;
  std::shared_ptr<const BlockRanges> blocks;

  /// If `ground_version` is above 0: the finest heights under the tile, and
  /// HeightfieldLayout::spans for the squares that are or lie in edited tiles.
  HeightRange range;
  std::vector<double> spans;

  std::array<std::shared_ptr<const EditNode>, 4> children;
};

namespace detail {
struct EditState {
  uint64_t version = 0;
  std::shared_ptr<const EditNode> root;
};
}  // namespace detail

/// Calls `visit(key, node)` for each finest tile that changed after version `since`.
template <class Visit>
void visit_edited_tiles(const EditNode* node, TileKey key, int depth, uint64_t since,
                        const Visit& visit) {
  if (node == nullptr || node->version <= since) return;
  if (key.level == depth) return visit(key, *node);
  for (int quadrant = 0; quadrant < 4; ++quadrant) {
    visit_edited_tiles(node->children[quadrant].get(), key.child(quadrant), depth, since, visit);
  }
}

/// A tile's first sample, among those of its level.
[[nodiscard]] inline glm::ivec2 corner_of(TileKey key) {
  return glm::ivec2(key.x, key.y) * height_tile_quads;
}
[[nodiscard]] inline GridSpan used_texels(const HeightfieldLayout& layout, TileKey key) {
  return {{0, 0}, layout.used_samples(key) - 1};
}
/// A used texel, and the copies of it that fill a tile beyond the terrain's edge.
[[nodiscard]] inline GridSpan with_repeats(glm::ivec2 texel, const GridSpan& used) {
  return {texel,
          {texel.x == used.last.x ? height_tile_quads : texel.x,
           texel.y == used.last.y ? height_tile_quads : texel.y}};
}

[[nodiscard]] PaintWeights weights_at(const SplatTile& tile, glm::ivec2 texel);
void set_weights(SplatTile& tile, glm::ivec2 texel, const PaintWeights& weights);
/// In the same proportions, and summing to 255. All 0 if the amounts are.
[[nodiscard]] PaintWeights normalised_weights(const std::array<int, max_splat_layers>& amounts);
[[nodiscard]] PaintWeights shifted_weights(const PaintWeights& base, const PaintShift& shift);

}  // namespace talus
