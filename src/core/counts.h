#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace talus {

/// Tallies of repairs and fills, under the names that a cell stores and a summary prints.
using Counts = std::map<std::string, int64_t>;

/// A tally that code reads back. It is declared once, so its writer and its reader cannot disagree.
class Counter {
 public:
  constexpr explicit Counter(std::string_view name) : name_(name) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  void add(Counts& counts, int64_t amount = 1) const { counts[std::string(name_)] += amount; }
  [[nodiscard]] int64_t in(const Counts& counts) const {
    const auto found = counts.find(std::string(name_));
    return found != counts.end() ? found->second : 0;
  }

 private:
  std::string_view name_;
};

}  // namespace talus
