#pragma once

#include <optional>
#include <unordered_map>

#include "sources/cloud/cover_map.h"

namespace talus {

/// One thread's way into a CoverMap, cell by cell. It keeps the bounds of all that it was asked.
class CoverView {
 public:
  /// `map` must outlive it.
  explicit CoverView(const CoverMap& map)
      : map_(map), extent_(map.cells_of(map.store().extent())) {}

  [[nodiscard]] const CoverMap& map() const { return map_; }
  /// The cells that may have points.
  [[nodiscard]] const LatticeRect& extent() const { return extent_; }
  /// The cells that the answers so far have depended on.
  [[nodiscard]] const LatticeRect& seen() const { return seen_; }
  void see(const LatticeRect& cells) {
    seen_ = {glm::min(seen_.low, cells.low), glm::max(seen_.high, cells.high)};
  }

  [[nodiscard]] bool is_taken(glm::ivec2 cell) { return bit(&CoverBlock::taken, cell); }
  [[nodiscard]] bool has_returns(glm::ivec2 cell) { return bit(&CoverBlock::returns, cell); }
  /// The mean height of its water points, if it has any.
  [[nodiscard]] std::optional<int32_t> water_height(glm::ivec2 cell);

  /// The height of its lowest point that is taken and no water, if it has any.
  [[nodiscard]] std::optional<int32_t> ground_height(glm::ivec2 cell);

  [[nodiscard]] bool is_any_taken(const LatticeRect& cells) {
    return any_bit(&CoverBlock::taken, cells);
  }
  [[nodiscard]] bool has_any_returns(const LatticeRect& cells) {
    return any_bit(&CoverBlock::returns, cells);
  }
  /// Those of the cells that have no returns, but for some that cannot lie between returns.
  [[nodiscard]] std::vector<glm::ivec2> enclosed_voids_in(const LatticeRect& cells, int widest);
  /// Whether a cell with no returns has some on both sides, along its row or its column, with at
  /// most `widest` cells between them.
  [[nodiscard]] bool lies_between_returns(glm::ivec2 cell, int widest);

 private:
  [[nodiscard]] const CoverBlock& block_of(glm::ivec2 cell);
  [[nodiscard]] bool bit(CoverBlock::Bits CoverBlock::* bits, glm::ivec2 cell) {
    constexpr int last = CoverBlock::side - 1;
    see({cell, cell});
    return ((block_of(cell).*bits)[cell.y & last] >> (cell.x & last) & 1) != 0;
  }
  [[nodiscard]] bool any_bit(CoverBlock::Bits CoverBlock::* bits, const LatticeRect& cells);
  /// Calls `visit` with the first cell of each block's part of a row, the block, and the bits of
  /// the part, until it returns false.
  template <class Visit>
  bool visit_rows(const LatticeRect& cells, Visit visit);
  /// For each row of a block: its cells that have returns on both sides along `axis`, within whole
  /// blocks of `widest` cells. For axis 1, the rows are its columns.
  [[nodiscard]] CoverBlock::Bits cells_between(glm::ivec2 first, int axis, int widest);
  [[nodiscard]] const CoverBlock::Bits& maybe_between(glm::ivec2 first, int widest);
  /// More than `most` if there are none so near.
  [[nodiscard]] int distance_to_returns(glm::ivec2 cell, int axis, int step, int most);

  const CoverMap& map_;
  LatticeRect extent_;
  LatticeRect seen_{glm::ivec2(INT32_MAX), glm::ivec2(INT32_MIN)};
  std::unordered_map<uint64_t, std::shared_ptr<const CoverBlock>> blocks_;
  std::unordered_map<uint64_t, CoverBlock::Bits> maybe_between_;
  const CoverBlock* last_ = nullptr;
  glm::ivec2 last_place_{0};
};

}  // namespace talus
