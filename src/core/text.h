#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace talus {

/// Folds ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// `text` as a JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_quoted(std::string_view text);

/// As in "8.41 MB".
[[nodiscard]] std::string size_in_words(uint64_t bytes);

}  // namespace talus
