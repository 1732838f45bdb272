#include "core/nearest_name.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/text.h"

namespace talus {

size_t name_distance(std::string_view a, std::string_view b) {
  constexpr size_t longest_compared = 256;
  const std::string from = lower_case(a.substr(0, longest_compared));
  const std::string to = lower_case(b.substr(0, longest_compared));
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      const size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + change});
      if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

std::string nearest_name(std::string_view name, std::span<const std::string> valid) {
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](const std::string& other) { return name_distance(name, other); });
  return nearest == valid.end() ? std::string() : *nearest;
}

}  // namespace talus
