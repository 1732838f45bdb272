#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace talus {

/// Calls `visit(slot, items)` for the numbers below `count`, grouped by `slot_of`, which is below
/// `slots`. A batch of random points then reads each tile once, from the disk and from memory.
template <class SlotOf, class Visit>
void visit_by_tile(uint32_t count, uint32_t slots, const SlotOf& slot_of, const Visit& visit) {
  if (count == 1) {
    const uint32_t only = 0;
    visit(slot_of(only), std::span(&only, 1));
    return;
  }
  std::vector<uint32_t> slot(count);
  std::vector<uint32_t> order(count);
  for (uint32_t i = 0; i < count; ++i) slot[i] = slot_of(i);

  if (slots / 8 > count) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](uint32_t i) { return slot[i]; });
    for (auto first = order.begin(); first != order.end();) {
      const auto last =
          std::find_if(first, order.end(), [&](uint32_t i) { return slot[i] != slot[*first]; });
      visit(slot[*first], std::span<const uint32_t>(first, last));
      first = last;
    }
    return;
  }
  std::vector<uint32_t> next(slots);
  for (const uint32_t s : slot) ++next[s];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
  for (uint32_t i = 0; i < count; ++i) order[next[slot[i]]++] = i;
  for (uint32_t s = 0, first = 0; s < slots; first = next[s++]) {
    if (next[s] > first) visit(s, std::span<const uint32_t>(order).subspan(first, next[s] - first));
  }
}

}  // namespace talus
