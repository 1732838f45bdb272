#pragma once

#include <string>
#include <string_view>

namespace talus {

/// Leaves UTF-8 as it is, and reads anything else as Windows-1252. True if it changed the text.
bool force_utf8(std::string& text);

/// A text file's bytes as UTF-8 with no byte-order mark: from UTF-16 where it plainly is that,
/// else as force_utf8 does.
[[nodiscard]] std::string decode_text_file(std::string_view bytes);

}  // namespace talus
