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

bool CoverView::is_any_taken(const LatticeRect& cells) {
  return !visit_rows(cells, [](glm::ivec2 first, const CoverBlock& block, uint64_t part) {
    return (block.taken[first.y & last_in_block] & part) == 0;
  });
}

std::vector<glm::ivec2> CoverView::voids_in(const LatticeRect& cells) {
  std::vector<glm::ivec2> voids;
  visit_rows(cells, [&](glm::ivec2 first, const CoverBlock& block, uint64_t part) {
    for (uint64_t left = part & ~block.returns[first.y & last_in_block]; left != 0;
         left &= left - 1)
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
