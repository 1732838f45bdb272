#pragma once

#include <span>
#include <string>
#include <string_view>

namespace talus {

/// Whether `word` is among `words`, which are separated by spaces.
[[nodiscard]] bool is_one_of(std::string_view word, std::string_view words);

/// As in "a, b, c, d, e, f and 3 more".
[[nodiscard]] std::string first_few(std::span<const std::string> names);

}  // namespace talus
