#pragma once

#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "talus/sources/source_options.h"

namespace talus {

/// A file that may be in a zip, gzipped or at a URL.
struct GridSource {
  std::string path;
  /// The user's, or empty.
  std::string encoding;
  /// For a table, as SurveyOptions has them.
  std::string columns = {};
  std::string height_field = {};

  /// Its bytes. Throws an Error if it cannot be opened, and so does a read that fails.
  [[nodiscard]] std::unique_ptr<std::istream> open() const;
  /// Up to `limit` bytes from its start.
  [[nodiscard]] std::string first_bytes(size_t limit) const;
};

[[nodiscard]] GridSource grid_source(const std::string& path, const SourceOptions& options);

/// The start of a file, which is enough to tell its format and its layout.
struct TextHead {
  explicit TextHead(const GridSource& file);

  /// The first `most` lines, without one that the head cuts short, unless `with_part` asks for it.
  [[nodiscard]] std::vector<std::string_view> lines(size_t most, bool with_part = false) const;

  /// Decoded.
  std::string text;
  bool is_whole = false;
};

/// Whether a word stands for a missing height, as "nan" and "NULL" do.
[[nodiscard]] bool is_void_word(std::string_view word);

/// A height as rasters store it. Those beyond a float's range become its largest.
[[nodiscard]] float stored_height(double height);

}  // namespace talus
