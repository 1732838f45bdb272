#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace talus {

/// Turns a file's bytes into UTF-8, piece by piece, and never guesses.
///
/// Bytes that do not decode stay invalid UTF-8 in the result. So they matter only in text that is
/// used, which a reader passes through `checked_text`.
class TextDecoder {
 public:
  /// `encoding` is the one that the user gave, or else the one that the file declares. Empty is
  /// UTF-8. A byte-order mark counts over it, and is dropped. Throws an Error for an unknown name.
  explicit TextDecoder(std::string encoding);

  /// A character that `bytes` ends in the middle of waits for the next call. The first call must
  /// hold all of any byte-order mark.
  void append(std::string_view bytes, std::string& utf8);
  /// Ends the text. Some encodings hold a letter back, in case an accent follows it.
  void finish(std::string& utf8);

 private:
  std::string encoding_;
  bool has_started_ = false;
  /// Null for UTF-8.
  std::shared_ptr<void> converter_;
  std::string unfinished_;
};

/// All of `bytes`, as a TextDecoder gives them. The result points into `bytes` where they are UTF-8
/// already, and else into `storage`.
[[nodiscard]] std::string_view decoded(std::string_view bytes, const std::string& encoding,
                                       std::string& storage);

/// The encoding in an XML file's declaration, or empty.
[[nodiscard]] std::string xml_encoding(std::string_view bytes);

/// Throws an Error if no encoding has this name.
void check_encoding(const std::string& name);
[[nodiscard]] bool is_encoding(const std::string& name);

/// Whether all of a decoder's `text` was decoded. A zero byte is no text.
[[nodiscard]] bool is_text(std::string_view text);

/// Returns `text`, or throws an Error that names `place` and `--encoding` if it was not decoded.
std::string checked_text(std::string_view text, std::string_view place);

/// `text` with U+FFFD for each byte that was not decoded, for showing only.
[[nodiscard]] std::string shown_text(std::string_view text);

}  // namespace talus
