#pragma once

#include <string>
#include <string_view>

#include "inputs/text/decoder.h"

namespace talus {

/// JSON for a parser that stops at any byte that did not decode, even in text that is never used.
class JsonSource {
 public:
  /// `text` must outlive this. Zeros after it are padding.
  explicit JsonSource(std::string_view text) : text_(text.substr(0, text.find('\0'))) {
    if (!is_text(text_)) replaced_ = shown_text(text_);
  }

  [[nodiscard]] std::string_view text() const { return replaced_.empty() ? text_ : replaced_; }

  /// A parsed string, which is again no text if it did not decode.
  [[nodiscard]] std::string name(std::string parsed) const {
    constexpr std::string_view replacement = "\ufffd";
    const size_t at = replaced_.empty() ? std::string::npos : parsed.find(replacement);
    if (at != std::string::npos) parsed.replace(at, replacement.size(), "\xff");
    return parsed;
  }

 private:
  std::string_view text_;
  std::string replaced_;
};

}  // namespace talus
