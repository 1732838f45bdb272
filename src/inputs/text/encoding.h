#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace talus {

enum class TextEncoding : uint8_t { bytes, utf16_little, utf16_big };

/// Tells UTF-16 by its byte-order mark or by the zeros between ASCII letters, and removes any mark
/// from the front of `start`.
[[nodiscard]] TextEncoding take_byte_order_mark(std::string_view& start);

/// Appends the whole characters of `text` as UTF-8, and returns how many bytes those were.
size_t append_utf16(std::string_view text, TextEncoding encoding, std::string& utf8);

void append_utf8(char32_t character, std::string& utf8);

/// UTF-8 text in a form that is the same whatever the case of its letters, in any script.
[[nodiscard]] std::string case_folded(std::string_view utf8);

/// `text` itself if it is valid UTF-8, and else its reading in `code_page`.
[[nodiscard]] std::string as_utf8(std::string_view text, const char* code_page = "CP1252");

}  // namespace talus
