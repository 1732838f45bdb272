#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace talus {

/// Folds ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

/// `text` as a JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_quoted(std::string_view text);

/// Without ASCII white space at either end.
[[nodiscard]] std::string_view without_outer_space(std::string_view text);

/// The start of `text`, in quotes and safe to print, for a message.
[[nodiscard]] std::string quoted_excerpt(std::string_view text);

/// A URI's path as a file's name: "%20" becomes a space.
[[nodiscard]] std::string percent_decoded(std::string_view uri);

/// As in "8.41 MB".
[[nodiscard]] std::string size_in_words(uint64_t bytes);

}  // namespace talus
