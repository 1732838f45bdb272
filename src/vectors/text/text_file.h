#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

/// XML and JSON files as UTF-8, for parsers that know few encodings and stop at a wrong byte.
namespace talus {

/// Stands for bytes that did not decode. It is U+FDD0, which Unicode keeps for use inside programs.
inline constexpr std::string_view undecoded_mark = "\xef\xb7\x90";

/// The result points into `text` if all of it decoded, and else into `storage`.
[[nodiscard]] std::string_view with_undecoded_marked(std::string_view text, std::string& storage);

/// Turns each `undecoded_mark` into a byte that `checked_text` refuses.
void restore_undecoded(std::string& text);

/// A file that GDAL can open by name, and that may be text.
class TextFile {
 public:
  /// Reads its start. `name` is for messages, and `encoding` is the user's, or empty.
  TextFile(std::string path, std::string name, const std::string& encoding);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Its decoded start, from the first character that is no space. Empty if it is no file.
  [[nodiscard]] const std::string& head() const { return head_; }
  [[nodiscard]] bool is_xml() const { return head_.starts_with('<'); }
  /// A sequence of JSON texts may start with a record separator.
  [[nodiscard]] bool is_json() const { return head_.starts_with('{') || head_.starts_with('\x1e'); }
  /// Whether GDAL reads it in the right encoding by itself.
  [[nodiscard]] bool suits_gdal() const { return suits_gdal_; }

  /// Gives all of it to `take`, in pieces of whole characters, for as long as that returns true.
  void read(const std::function<bool(std::string_view)>& take) const;

 private:
  std::string path_;
  std::string name_;
  std::string encoding_;
  std::string head_;
  bool suits_gdal_ = true;
};

/// A file in memory for GDAL to read, alone in its folder. The folder goes when this does.
class MemoryFile {
 public:
  static constexpr uint64_t most_bytes = 2'000'000'000;

  /// `name` is the user's file, for messages.
  MemoryFile(const std::string& file_name, std::string name);
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  /// Throws an Error past `most_bytes`.
  void append(std::string_view text);
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string folder_;
  std::string path_;
  std::string name_;
  void* file_ = nullptr;
  uint64_t size_ = 0;
};

}  // namespace talus
