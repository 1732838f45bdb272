#include "sources/cloud/cover_view.h"

#include <bit>

#include "sources/cloud/cell_values.h"

namespace talus {
namespace {

constexpr int last_in_block = CoverBlock::side - 1;

}  // namespace

const CoverBlock& CoverView::block_of(glm::ivec2 cell) {
  if (const glm::ivec2 place = cell >> CoverBlock::shift;
      last_ == nullptr || place != last_place_) {
    std::shared_ptr<const CoverBlock>& block = blocks_[key_of_cell(place)];
    if (!block) block = map_.block(place);
    last_ = block.get();
    last_place_ = place;
  }
  return *last_;
}

std::optional<int32_t> CoverView::water_height(glm::ivec2 cell) {
  if (!bit(&CoverBlock::wet, cell)) return std::nullopt;
  const glm::ivec2 inside = cell & last_in_block;
  return block_of(cell).water_heights[inside.y * CoverBlock::side + inside.x];
}

std::optional<int32_t> CoverView::ground_height(glm::ivec2 cell) {
  if (!is_taken(cell) || block_of(cell).ground_heights.empty()) return std::nullopt;
  const glm::ivec2 inside = cell & last_in_block;
  const int32_t height = block_of(cell).ground_heights[inside.y * CoverBlock::side + inside.x];
  return height != CoverBlock::no_ground ? std::optional(height) : std::nullopt;
}

template <class Visit>
bool CoverView::visit_rows(const LatticeRect& cells, Visit visit) {
  see(cells);
  const glm::ivec2 low = glm::max(cells.low, extent_.low);
  const glm::ivec2 high = glm::min(cells.high, extent_.high);
  for (int south = low.y; south <= high.y; south = (south | last_in_block) + 1) {
    for (int west = low.x; west <= high.x; west = (west | last_in_block) + 1) {
      const CoverBlock& block = block_of({west, south});
      const int width = std::min(west | last_in_block, high.x) - west + 1;
      const uint64_t part = UINT64_MAX >> (CoverBlock::side - width) << (west & last_in_block);
      for (int y = south; y <= std::min(south | last_in_block, high.y); ++y) {
        if (!visit(glm::ivec2(west & ~last_in_block, y), block, part)) return false;
      }
    }
  }
  return true;
}

bool CoverView::any_bit(CoverBlock::Bits CoverBlock::* bits, const LatticeRect& cells) {
  return !visit_rows(cells, [bits](glm::ivec2 first, const CoverBlock& block, uint64_t part) {
    return ((block.*bits)[first.y & last_in_block] & part) == 0;
  });
}

CoverBlock::Bits CoverView::cells_between(glm::ivec2 first, int axis, int widest) {
  const auto lines_with_returns = [&](int step) {
    uint64_t lines = 0;
    glm::ivec2 at = first;
    for (int gone = 0; gone <= widest && lines != UINT64_MAX; gone += CoverBlock::side) {
      at[axis] += step * CoverBlock::side;
      const LatticeRect cells{at, at + last_in_block};
      see(cells);
      if (!cells.intersects(extent_)) break;
      lines |= axis == 0 ? block_of(at).rows_with_returns : block_of(at).columns_with_returns;
    }
    return lines;
  };
  const uint64_t before = lines_with_returns(-1);
  const uint64_t after = lines_with_returns(1);
  CoverBlock::Bits between =
      axis == 0 ? block_of(first).returns : block_of(first).returns_by_column;
  for (int line = 0; line <= last_in_block; ++line) {
    const uint64_t own = between[line];
    const uint64_t from_first = own | (0 - own);
    const uint64_t up_to_last = own == 0 ? 0 : UINT64_MAX >> std::countl_zero(own);
    between[line] = ((before >> line & 1) != 0 ? UINT64_MAX : from_first) &
                    ((after >> line & 1) != 0 ? UINT64_MAX : up_to_last);
  }
  return between;
}

// Where few cells are empty, asking about each of them looks less far.
const CoverBlock::Bits& CoverView::maybe_between(glm::ivec2 first, int widest) {
  const auto [entry, is_new] = maybe_between_.try_emplace(key_of_cell(first));
  CoverBlock::Bits& bits = entry->second;
  if (!is_new) return bits;
  int with_returns = 0;
  for (const uint64_t row : block_of(first).returns) with_returns += std::popcount(row);
  const LatticeRect cells{first, first + last_in_block};
  const glm::ivec2 size = glm::min(cells.high, extent_.high) - glm::max(cells.low, extent_.low) + 1;
  if (2 * with_returns > size.x * size.y) {
    bits.fill(UINT64_MAX);
    return bits;
  }
  see(cells);
  bits = cells_between(first, 0, widest);
  const CoverBlock::Bits columns = cells_between(first, 1, widest);
  for (int x = 0; x <= last_in_block; ++x) {
    for (uint64_t left = columns[x]; left != 0; left &= left - 1)
      bits[std::countr_zero(left)] |= uint64_t{1} << x;
  }
  return bits;
}

std::vector<glm::ivec2> CoverView::enclosed_voids_in(const LatticeRect& cells, int widest) {
  std::vector<glm::ivec2> voids;
  visit_rows(cells, [&](glm::ivec2 first, const CoverBlock& block, uint64_t part) {
    const int row = first.y & last_in_block;
    uint64_t left = part & ~block.returns[row];
    if (left != 0) left &= maybe_between(first & ~last_in_block, widest)[row];
    for (; left != 0; left &= left - 1)
      voids.emplace_back(first.x + std::countr_zero(left), first.y);
    return true;
  });
  return voids;
}

int CoverView::distance_to_returns(glm::ivec2 cell, int axis, int step, int most) {
  glm::ivec2 at = cell;
  int distance = 0;
  bool is_found = false;
  while (!is_found && distance <= most && extent_.contains({at, 0})) {
    const CoverBlock& block = block_of(at);
    const uint64_t line =
        (axis == 0 ? block.returns : block.returns_by_column)[at[1 - axis] & last_in_block];
    const int place = at[axis] & last_in_block;
    const uint64_t ahead = step > 0 ? line >> place : line << (last_in_block - place);
    is_found = ahead != 0;
    if (is_found) {
      distance += step > 0 ? std::countr_zero(ahead) : std::countl_zero(ahead);
    } else {
      distance += step > 0 ? CoverBlock::side - place : place + 1;
    }
    at[axis] = cell[axis] + step * std::min(distance, most + 1);
  }
  see({at, at});
  return is_found ? distance : most + 1;
}

bool CoverView::lies_between_returns(glm::ivec2 cell, int widest) {
  see({cell, cell});
  for (int axis = 0; axis < 2; ++axis) {
    // The nearer side of the extent settles most cells outside the data at once.
    const int step = cell[axis] - extent_.low[axis] < extent_.high[axis] - cell[axis] ? -1 : 1;
    const int first = distance_to_returns(cell, axis, step, widest);
    const int rest = widest + 1 - first;
    if (rest > 0 && distance_to_returns(cell, axis, -step, rest) <= rest) return true;
  }
  return false;
}

}  // namespace talus
