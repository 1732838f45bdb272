#include "sources/cloud/cover_map.h"

#include <bit>

namespace talus {

LatticeRect CoverMap::steps_of(const LatticeRect& cells) const {
  const auto to_steps = [this](glm::ivec2 cell) {
    return glm::ivec2(glm::clamp(glm::i64vec2(cell) * (int64_t{1} << cell_shift_), int64_t{-1},
                                 int64_t{INT32_MAX}));
  };
  return {to_steps(cells.low), to_steps(cells.high + 1) - 1};
}

CoverBlock CoverMap::survey(const LatticeRect& steps) const {
  constexpr int last = CoverBlock::side - 1;
  CoverBlock block;
  const auto cell_of = [shift = cell_shift_](glm::ivec2 point) { return (point >> shift) & last; };
  const auto marking = [&cell_of](CoverBlock::Bits& bits) {
    return [&](std::span<const glm::ivec3> points) {
      for (const glm::ivec3& point : points) {
        const glm::ivec2 cell = cell_of(point);
        bits[cell.y] |= uint64_t{1} << cell.x;
      }
    };
  };
  std::vector<glm::i64vec2> sums_and_counts;
  store_.visit(PointUse::water, steps, [&](std::span<const glm::ivec3> points) {
    sums_and_counts.resize(size_t{CoverBlock::side} * CoverBlock::side, glm::i64vec2(0));
    marking(block.wet)(points);
    for (const glm::ivec3& point : points)
      sums_and_counts[cell_of(point).y * CoverBlock::side + cell_of(point).x] +=
          glm::i64vec2(point.z, 1);
  });
  for (const glm::i64vec2 water : sums_and_counts)
    block.water_heights.push_back(water.y > 0 ? static_cast<int32_t>(water.x / water.y) : 0);

  block.taken = block.wet;
  store_.visit(PointUse::taken, steps, [&](std::span<const glm::ivec3> points) {
    block.ground_heights.resize(size_t{CoverBlock::side} * CoverBlock::side, CoverBlock::no_ground);
    for (const glm::ivec3& point : points) {
      int32_t& lowest =
          block.ground_heights[cell_of(point).y * CoverBlock::side + cell_of(point).x];
      lowest = least(lowest, point.z);
    }
  });
  for (size_t i = 0; i < block.ground_heights.size(); ++i) {
    block.taken[i >> CoverBlock::shift] |=
        uint64_t{block.ground_heights[i] != CoverBlock::no_ground} << (i & last);
  }
  block.returns = block.taken;
  if (std::ranges::count(block.taken, UINT64_MAX) < CoverBlock::side)
    store_.visit(PointUse::cover, steps, marking(block.returns));
  for (int y = 0; y <= last; ++y) {
    if (block.returns[y] == 0) continue;
    block.rows_with_returns |= uint64_t{1} << y;
    block.columns_with_returns |= block.returns[y];
    for (int x = 0; x <= last; ++x) block.returns_by_column[x] |= (block.returns[y] >> x & 1) << y;
  }
  return block;
}

std::shared_ptr<const CoverBlock> CoverMap::block(glm::ivec2 place) const {
  constexpr size_t most_recent = 1024;
  static const auto nothing = std::make_shared<const CoverBlock>();
  const glm::ivec2 first = place * CoverBlock::side;
  const LatticeRect steps = steps_of({first, first + (CoverBlock::side - 1)});
  if (!steps.intersects(store_.extent())) return nothing;
  const std::pair key(place.x, place.y);
  std::shared_ptr<const CoverBlock> found;
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = recent_.find(key); known != recent_.end()) return known->second;
    if (const auto known = earlier_.find(key); known != earlier_.end()) found = known->second;
  }
  if (!found) found = std::make_shared<const CoverBlock>(survey(steps));
  const std::scoped_lock lock(mutex_);
  if (recent_.size() >= most_recent) earlier_ = std::exchange(recent_, {});
  return recent_[key] = found;
}

}  // namespace talus
