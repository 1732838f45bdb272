#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "core/platform.h"

namespace talus {

/// The bytes of a mesh file or of one of its side files.
class MeshInput {
 public:
  /// `path` may be in a zip, and `encoding` is the user's. Throws an Error that names the file.
  MeshInput(std::string path, std::string encoding);
  /// Bytes that the caller keeps.
  MeshInput(std::string path, ByteView bytes, std::string encoding)
      : path_(std::move(path)), encoding_(std::move(encoding)), bytes_(bytes) {}
  MeshInput(const MeshInput&) = delete;
  MeshInput& operator=(const MeshInput&) = delete;
  ~MeshInput() = default;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] ByteView bytes() const { return bytes_; }
  [[nodiscard]] const std::string& encoding() const { return encoding_; }
  /// As a TextDecoder gives it, without an end-of-file mark. The first call's `declared` encoding
  /// counts if the user gave none.
  [[nodiscard]] std::string_view text(const std::string& declared = {});
  /// Whether the user or a byte-order mark has settled the encoding of `text`.
  [[nodiscard]] bool has_known_encoding();
  /// Decodes a name that was taken from `bytes`.
  [[nodiscard]] std::string decoded_name(std::string_view name,
                                         const std::string& declared = {}) const;
  /// As in "bank.inc:14", for a position in `text`.
  [[nodiscard]] std::string place_of(size_t offset);

 private:
  std::string path_;
  std::string encoding_;
  std::unique_ptr<platform::MappedFile> mapped_;
  Bytes owned_;
  std::string recoded_;
  ByteView bytes_;
  std::optional<std::string_view> text_;
};

/// `name` if it is that of an encoding, and else empty. Text in an unknown one then matters only
/// where it is used.
[[nodiscard]] std::string known_encoding(const std::string& name);

/// The same for any letter case, in any script.
[[nodiscard]] std::string folded_name(const std::string& name);

/// The file that `name` means in `folder`, whatever its letter case and its kind of slashes.
/// A name never leads off this machine's disks or out of the zip that `folder` is in.
[[nodiscard]] std::optional<std::string> find_side_file(const std::string& folder,
                                                        std::string name);
[[nodiscard]] std::string folder_of(const std::string& path);
/// What follows the last slash.
[[nodiscard]] std::string file_name_of(const std::string& path);

/// The number that is all of `word`. It may have a decimal comma, and may be NaN or infinite.
[[nodiscard]] std::optional<double> real_in(std::string_view word);
[[nodiscard]] std::optional<int64_t> integer_in(std::string_view word);

/// Removes the first word from `text` and returns it. Empty at the end.
[[nodiscard]] inline std::string_view take_word(std::string_view& text) {
  const auto is_space = [](char byte) { return static_cast<uint8_t>(byte) <= ' '; };
  size_t start = 0;
  while (start < text.size() && is_space(text[start])) ++start;
  size_t end = start;
  while (end < text.size() && !is_space(text[end])) ++end;
  const std::string_view word = text.substr(start, end - start);
  text.remove_prefix(end);
  return word;
}

/// Walks text line by line, with any kind of line ending, and reports faults by file and line.
class LineCursor {
 public:
  LineCursor(std::string path, std::string_view text);

  /// Moves to the next line. False at the end.
  bool next();
  /// What is left of the current line.
  [[nodiscard]] std::string_view& line() { return line_; }
  /// What follows the current line.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::string_view word() { return take_word(line_); }
  /// The next word, which must be a number. `what` is as in "the vertex height".
  [[nodiscard]] double real(std::string_view what);
  [[noreturn]] void fail_here(std::string_view message) const;

 private:
  std::string path_;
  std::string_view rest_;
  std::string_view line_;
  int64_t number_ = 0;
  char ending_ = '\n';
};

}  // namespace talus
