#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace talus {

/// Items grouped by a small number, in one array, each group in the order given: a counting sort.
template <class Item>
struct Buckets {
  /// `bucket_of` and `item_of` take each number below `count`.
  template <class BucketOf, class ItemOf>
  Buckets(size_t count, size_t bucket_count, const BucketOf& bucket_of, const ItemOf& item_of)
      : items(count), starts(bucket_count + 2) {
    for (size_t i = 0; i < count; ++i) ++starts[static_cast<size_t>(bucket_of(i)) + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (size_t i = 0; i < count; ++i) {
      items[starts[static_cast<size_t>(bucket_of(i)) + 1]++] = item_of(i);
    }
    starts.pop_back();
  }

  [[nodiscard]] size_t size() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const Item> operator[](size_t bucket) const {
    return {items.data() + starts[bucket], items.data() + starts[bucket + 1]};
  }

  template <class Less>
  void sort_each(const Less& less) {
    for (size_t bucket = 0; bucket < size(); ++bucket) {
      Item* const first = items.data() + starts[bucket];
      Item* const last = items.data() + starts[bucket + 1];
      if (last - first > 2) {
        std::sort(first, last, less);
      } else if (last - first == 2 && less(first[1], first[0])) {
        std::swap(first[0], first[1]);
      }
    }
  }

  std::vector<Item> items;
  std::vector<uint32_t> starts;
};

}  // namespace talus
