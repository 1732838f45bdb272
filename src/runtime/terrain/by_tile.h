#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace talus {

/// Sorts a batch of scattered points by tile, so that each tile is read only once.
struct TileOrder {
  struct Group {
    uint32_t slot;
    uint32_t first;
    uint32_t end;
  };

  /// Each point's position in the order.
  std::vector<uint32_t> places;
  std::vector<Group> groups;

  /// Orders the points numbered below `count`. `slot_of` gives each point's tile as a number below
  /// `slots`.
  template <class SlotOf>
  TileOrder(size_t count, size_t slots, const SlotOf& slot_of) : places(count) {
    for (size_t i = 0; i < count; ++i) places[i] = slot_of(i);
    if (slots / 8 > count) {
      sort_few();
    } else {
      sort_many(slots);
    }
  }

  /// Calls `visit(items)` with the numbers of each group.
  template <class Visit>
  void visit_groups(const Visit& visit) const {
    std::vector<uint32_t> items(places.size());
    for (uint32_t i = 0; i < places.size(); ++i) items[places[i]] = i;
    for (const Group& group : groups) {
      visit(std::span<const uint32_t>(items).subspan(group.first, group.end - group.first));
    }
  }

 private:
  void sort_few() {
    std::vector<std::pair<uint32_t, uint32_t>> sorted(places.size());
    for (uint32_t i = 0; i < places.size(); ++i) sorted[i] = {places[i], i};
    std::ranges::sort(sorted);
    for (uint32_t place = 0; place < sorted.size(); ++place) {
      const auto [slot, item] = sorted[place];
      if (groups.empty() || groups.back().slot != slot) groups.push_back({slot, place, place});
      places[item] = groups.back().end++;
    }
  }

  void sort_many(size_t slots) {
    std::vector<uint32_t> next(slots);
    for (const uint32_t slot : places) ++next[slot];
    for (uint32_t slot = 0, first = 0; slot < slots; ++slot) {
      if (next[slot] > 0) groups.push_back({slot, first, first + next[slot]});
      const uint32_t count = std::exchange(next[slot], first);
      first += count;
    }
    for (uint32_t& place : places) place = next[place]++;
  }
};

}  // namespace talus
