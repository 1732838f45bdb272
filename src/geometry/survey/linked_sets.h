#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace talus {

/// Numbers joined into sets, each of which is named by its least member.
class LinkedSets {
 public:
  explicit LinkedSets(size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0U);
  }

  [[nodiscard]] uint32_t set_of(uint32_t member) {
    while (parents_[member] != member) {
      parents_[member] = parents_[parents_[member]];
      member = parents_[member];
    }
    return member;
  }

  void join(uint32_t a, uint32_t b) {
    a = set_of(a);
    b = set_of(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

 private:
  std::vector<uint32_t> parents_;
};

}  // namespace talus
