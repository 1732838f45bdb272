#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "export/compass.h"
#include "formats/height_tile.h"
#include "store/tile_store.h"
#include "talus/core/run_options.h"
#include "talus/runtime/splat.h"

namespace talus {

/// A rectangle of exported samples, counted east and north from the first.
struct SampleRect {
  glm::ivec2 first{0};
  glm::ivec2 size{0};

  [[nodiscard]] glm::ivec2 end() const { return first + size; }
};

/// The ground over a rectangle, row 0 south. Past the terrain's edge its last samples repeat.
struct SampleBlock {
  SampleRect rect;
  Grid<float> heights;
  /// 1 for holes, and past the terrain's edge.
  Grid<uint8_t> gaps;
  /// One grid for each layer. They sum to 255.
  std::vector<Grid<uint8_t>> weights;

  /// The part of a grid's row `y` from column `x` on, both counted as in `rect`.
  template <class T>
  [[nodiscard]] const T* from(const Grid<T>& grid, int x, int y) const {
    return &grid(x - rect.first.x, y - rect.first.y);
  }
};

/// Blends two rows of weights, one layer after another. Each rounding error is carried to the next
/// layer, so weights that summed to 255 still do.
class WeightBlender {
 public:
  /// `shares` are how much of the second row each column takes, from 0 to 256.
  explicit WeightBlender(std::vector<uint16_t> shares)
      : shares_(std::move(shares)), carry_(shares_.size(), 128) {}

  void blend_layer(const uint8_t* first, const uint8_t* second, uint8_t* blended);

 private:
  std::vector<uint16_t> shares_;
  std::vector<uint16_t> carry_;
};

/// What becomes of HeightTile::invented.
enum class InventedGround : bool { kept, as_gaps };

/// An archive's heightfield and splatmaps on the exported grid. Safe to use from several threads.
class BlockReader {
 public:
  /// The grid starts at the heightfield's first sample, and keeps its spacing unless one is given.
  /// It is then turned by `compass`. Throws an Error if there is no heightfield or the spacing
  /// leaves no grid.
  BlockReader(std::shared_ptr<const TileStore> store, std::optional<glm::dvec2> spacing,
              InventedGround invented = InventedGround::kept, const Compass& compass = {});

  [[nodiscard]] const std::shared_ptr<const TileStore>& store() const { return store_; }
  /// The exported grid, without padding. Its step is the archive's.
  [[nodiscard]] const HeightfieldLayout& grid() const { return grid_; }
  /// Takes the archive's positions to the exported grid's.
  [[nodiscard]] const Compass& compass() const { return compass_; }
  [[nodiscard]] bool is_resampled() const { return unturned_.spacing != source_.spacing; }
  [[nodiscard]] bool has_holes() const { return has_holes_; }
  /// The lowest and the highest ground.
  [[nodiscard]] glm::dvec2 height_range() const { return height_range_; }

  /// `splat` is null for heights alone.
  [[nodiscard]] SampleBlock read(const SampleRect& rect, const Splatmaps* splat,
                                 const RunOptions& run) const;

 private:
  [[nodiscard]] SampleBlock read_unturned(const SampleRect& rect, const Splatmaps* splat,
                                          const RunOptions& run) const;

  std::shared_ptr<const TileStore> store_;
  Compass compass_;
  HeightfieldLayout source_;
  /// The exported grid in the archive's axes.
  HeightfieldLayout unturned_;
  HeightfieldLayout grid_;
  glm::dvec2 height_range_{0};
  bool has_holes_ = false;
  InventedGround invented_;
};

}  // namespace talus
