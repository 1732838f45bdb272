#pragma once

#include <span>
#include <string>
#include <string_view>

namespace talus {

/// Whether `word` is among `words`, which are separated by spaces.
[[nodiscard]] bool is_one_of(std::string_view word, std::string_view words);

/// UTF-8 text in a form that is the same whatever the case of its letters, in any script.
[[nodiscard]] std::string case_folded(std::string_view utf8);

/// As in "a, b, c, d, e, f and 3 more".
[[nodiscard]] std::string first_few(std::span<const std::string> names);

}  // namespace talus
