#pragma once

#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "formats/height_tile.h"
#include "talus/runtime/terrain.h"

namespace talus {

inline constexpr int height_tile_shift = 8;
static_assert(1 << height_tile_shift == height_tile_quads);

/// The finest heights under each aligned square of a tile, from one block up to the whole.
class BlockRanges {
 public:
  /// Takes each block's range from `range_of(block)`.
  void fill(const std::function<HeightRange(glm::ivec2)>& range_of);

  /// The square, `quads` of the tile's own wide, that holds `quad`. None is narrower than a block.
  [[nodiscard]] const HeightRange& around(glm::ivec2 quad, int quads) const {
    const int width = std::max(quads, height_block_quads);
    const int shift = std::countr_zero(static_cast<unsigned>(width));
    return ranges_[position(height_tile_quads >> shift, quad >> shift)];
  }

 private:
  /// Squares are stored coarsest first: 1, then 2 x 2, and so on.
  static int position(int side, glm::ivec2 square) {
    return (side * side - 1) / 3 + square.y * side + square.x;
  }

  std::array<HeightRange, (4 * height_tile_blocks * height_tile_blocks - 1) / 3> ranges_;
};

/// A decoded tile. Floats hold an archive's codes, counted from the tile's lowest, and a caller's
/// own heights alike without loss.
struct HeightSamples {
  double base = 0;
  double step = 1;
  /// NaN for a hole.
  std::array<float, size_t{height_tile_samples} * height_tile_samples> values;
  BlockRanges ranges;

  [[nodiscard]] double height(glm::ivec2 sample) const {
    return (base + values[sample.y * height_tile_samples + sample.x]) * step;
  }
  [[nodiscard]] static constexpr uint64_t bytes() { return sizeof(HeightSamples); }
};

/// A heightfield's tiles, wherever they come from.
struct HeightTiles {
  HeightfieldLayout layout;
  int depth = 0;
  /// Every tile of the layout, sorted by key.
  std::vector<TileEntry> index;
  /// Where each level starts in `index`, and its rows of tiles.
  std::vector<std::pair<size_t, int>> levels;
  /// Safe to call from several threads. Throws an Error that names the terrain and the tile.
  std::function<std::shared_ptr<const HeightSamples>(TileKey)> load;

  [[nodiscard]] size_t slot(TileKey key) const {
    const auto& [first, rows] = levels[key.level];
    return first + static_cast<size_t>(key.x) * rows + key.y;
  }
  /// The finest heights under a tile.
  [[nodiscard]] HeightRange range(TileKey key) const {
    const TileEntry& entry = index[slot(key)];
    return entry.count == 0 ? HeightRange{} : HeightRange{entry.lowest, entry.highest};
  }
  /// The tile of `level` that holds a finest quad.
  [[nodiscard]] TileKey tile_over(glm::ivec2 quad, int level) const {
    const int shift = height_tile_shift + depth - level;
    return {level, quad.x >> shift, quad.y >> shift};
  }
};

/// A decoded height tile as samples.
[[nodiscard]] std::shared_ptr<const HeightSamples> to_samples(const HeightTile& tile, double step,
                                                              bool finest);
/// Throws an Error that names the terrain and the tile if it is missing or damaged.
[[nodiscard]] HeightTile read_height_tile(const TileStore& store, TileKey key);

[[nodiscard]] HeightTiles stored_height_tiles(const std::shared_ptr<const TileStore>& store);
[[nodiscard]] HeightTiles array_height_tiles(std::span<const float> heights, glm::ivec2 size,
                                             glm::dvec2 spacing);

}  // namespace talus
