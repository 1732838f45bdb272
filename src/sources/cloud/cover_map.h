#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "sources/cloud/point_store.h"

namespace talus {

/// What lies in each of 64 x 64 cells. A bit stands for a cell, and a number for a row.
struct CoverBlock {
  static constexpr int shift = 6;
  static constexpr int side = 1 << shift;
  static constexpr int32_t no_ground = INT32_MAX;
  using Bits = std::array<uint64_t, side>;

  /// Points that are vertices, water included.
  Bits taken{};
  /// Any return but noise, and the same with a number for each column.
  Bits returns{};
  Bits returns_by_column{};
  Bits wet{};
  /// A bit for each row, and for each column, that has any returns.
  uint64_t rows_with_returns = 0;
  uint64_t columns_with_returns = 0;
  /// The lowest point of each cell that is taken and no water, or else `no_ground`, row by row.
  /// Empty if there is none.
  std::vector<int32_t> ground_heights;
  /// The mean height of each wet cell's water, row by row. Empty if none is wet.
  std::vector<int32_t> water_heights;
};

/// A grid over a cloud that tells where it has ground, other returns, water or nothing. It keeps
/// the blocks that were used last. Safe to use from several threads.
class CoverMap {
 public:
  /// A cell is two to the power of `cell_shift` steps wide. `store` must outlive the map.
  CoverMap(const PointStore& store, int cell_shift) : store_(store), cell_shift_(cell_shift) {}

  [[nodiscard]] const PointStore& store() const { return store_; }
  [[nodiscard]] int cell_shift() const { return cell_shift_; }
  /// The cells that a rectangle of steps meets, and the steps in some cells.
  [[nodiscard]] LatticeRect cells_of(const LatticeRect& steps) const {
    return {steps.low >> cell_shift_, steps.high >> cell_shift_};
  }
  [[nodiscard]] LatticeRect steps_of(const LatticeRect& cells) const;

  [[nodiscard]] std::shared_ptr<const CoverBlock> block(glm::ivec2 place) const;

 private:
  using Blocks = std::map<std::pair<int, int>, std::shared_ptr<const CoverBlock>>;

  [[nodiscard]] CoverBlock survey(const LatticeRect& steps) const;

  const PointStore& store_;
  int cell_shift_;
  mutable std::mutex mutex_;
  /// When the first is full it becomes the second, and what that held is forgotten.
  mutable Blocks recent_;
  mutable Blocks earlier_;
};

}  // namespace talus
