#pragma once

#include <algorithm>
#include <cstdint>
#include <glm/vec2.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "talus/core/grid.h"
#include "talus/formats/terrain_table.h"

/// A heightfield and its tiles. docs/reference/formats.md describes the bytes.
///
/// Columns run east and rows north: sample (0, 0) is the south-west one. Every quad, at every
/// level, is split along its diagonal from south-west to north-east.
namespace talus {

inline constexpr int height_tile_quads = 256;
/// Neighbours of one level share their border samples.
inline constexpr int height_tile_samples = height_tile_quads + 1;
/// The side, in a tile's own quads, of the blocks that it keeps a height range for.
inline constexpr int height_block_quads = 16;
inline constexpr int height_tile_blocks = height_tile_quads / height_block_quads;
/// No code is farther from zero.
inline constexpr int32_t max_height_code = 1 << 28;
inline constexpr int max_heightfield_samples = (1 << 24) + 1;

/// What LayerInfo::details holds for Layer::height and Layer::normal.
struct HeightfieldLayout {
  /// The position of sample (0, 0), in metres.
  glm::dvec2 south_west{0};
  /// Metres between the finest samples, east and north.
  glm::dvec2 spacing{1};
  /// The finest samples in each direction: any number from 2.
  glm::ivec2 size{2};
  /// A height is its code times this many metres.
  double step = 0.01;
  /// Item k is the largest height range, in metres, of the finest samples in any aligned square of
  /// `height_block_quads << k` finest quads. The last square is the root. Morph ranges need this.
  std::vector<double> spans;

  /// The finest level. Level 0 is the root, one tile over everything.
  [[nodiscard]] int depth() const {
    int level = 0;
    while ((height_tile_quads << level) < std::max(size.x, size.y) - 1) ++level;
    return level;
  }
  /// The finest quads in each quad of `level`.
  [[nodiscard]] int stride(int level) const { return 1 << (depth() - level); }
  /// The tiles of `level` in each direction. All of them exist.
  [[nodiscard]] glm::ivec2 tile_count(int level) const {
    return (size - 2) / (height_tile_quads * stride(level)) + 1;
  }
  [[nodiscard]] bool has_tile(TileKey key) const {
    return key.level >= 0 && key.level <= depth() && key.x >= 0 && key.y >= 0 &&
           key.x < tile_count(key.level).x && key.y < tile_count(key.level).y;
  }
  /// The finest sample that a tile's `sample` is a copy of. Samples past the terrain's last column
  /// or row are that column or row again, so a coarse level's last quad may be narrow.
  [[nodiscard]] glm::ivec2 finest_sample(TileKey key, glm::ivec2 sample) const {
    return glm::min((glm::ivec2(key.x, key.y) * height_tile_quads + sample) * stride(key.level),
                    size - 1);
  }
  /// How many of a tile's columns and rows are distinct, from 2 to height_tile_samples.
  [[nodiscard]] glm::ivec2 used_samples(TileKey key) const {
    const glm::ivec2 quads = (size - 2) / stride(key.level) + 1;
    return glm::min(quads - glm::ivec2(key.x, key.y) * height_tile_quads, height_tile_quads) + 1;
  }
  /// Where a finest sample lies.
  [[nodiscard]] glm::dvec2 position(glm::ivec2 sample) const {
    return south_west + spacing * glm::dvec2(sample);
  }
  /// From the first sample to the last. This is TerrainTable::extent.
  [[nodiscard]] Box2 extent() const { return {south_west, position(size - 1)}; }
  /// The ground under tile 0/0/0. This is LayerInfo::root.
  [[nodiscard]] Box2 root() const {
    return {south_west, position(glm::ivec2(height_tile_quads << depth()))};
  }

  bool operator==(const HeightfieldLayout&) const = default;
};

[[nodiscard]] std::string encode_heightfield_layout(const HeightfieldLayout& layout);
/// Throws an Error that gives the cause but no file name.
[[nodiscard]] HeightfieldLayout decode_heightfield_layout(std::string_view details);
/// The layout of a terrain's height layer. Throws an Error that names `terrain`, and says to run
/// `talus bake` if there is no such layer.
[[nodiscard]] HeightfieldLayout heightfield_layout(const TerrainTable& table,
                                                   std::string_view terrain);

/// An inclusive range of height codes.
struct CodeRange {
  int32_t low = 0;
  int32_t high = 0;

  void add(CodeRange other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }
  bool operator==(const CodeRange&) const = default;
};

/// One tile of Layer::height.
///
/// Its TileEntry is the top of the min/max pyramid: `lowest` and `highest` bound the FINEST heights
/// under it. `error` bounds its distance from the finest surface, plus half a step; `count` is its
/// used samples that are no holes, and is zero only when no level has ground there.
struct HeightTile {
  /// Always height_tile_samples square. Holes have a plausible height too.
  Grid<int32_t> codes;
  /// Empty when there are none, else 1 for each sample with no ground. A triangle is absent if any
  /// of its corners is a hole.
  Grid<uint8_t> holes;
  /// Always height_tile_blocks square: the FINEST heights under each block, its border included.
  Grid<CodeRange> ranges;
  /// Only at the finest level. Empty when there are none, else 1 for each sample that has ground
  /// although no source has any there. Small voids that were filled do not count.
  Grid<uint8_t> invented;

  [[nodiscard]] bool is_hole(int x, int y) const { return !holes.empty() && holes(x, y) != 0; }
  bool operator==(const HeightTile&) const = default;
};

/// The height inside a quad, at fractions `east` and `north` of the way across it.
template <class T>
[[nodiscard]] constexpr T height_in_quad(T south_west, T south_east, T north_west, T north_east,
                                         T east, T north) {
  return east >= north
             ? south_west + east * (south_east - south_west) + north * (north_east - south_east)
             : south_west + north * (north_west - south_west) + east * (north_east - north_west);
}

/// HeightTile::ranges for a tile of the finest level.
[[nodiscard]] Grid<CodeRange> block_ranges(const Grid<int32_t>& codes);

[[nodiscard]] Bytes encode_height_tile(const HeightTile& tile);
/// Throws an Error that gives the cause but no file name.
[[nodiscard]] HeightTile decode_height_tile(ByteView bytes);

}  // namespace talus
