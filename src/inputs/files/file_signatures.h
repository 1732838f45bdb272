#pragma once

#include <cstdint>
#include <string_view>

namespace talus {

/// A kind of file, known by its first bytes.
struct FileSignature {
  enum class Use : uint8_t {
    /// GDAL does not read it, and `advice` says what to do.
    none,
    /// talus reads it through GDAL's `driver`, or unpacks it if there is none.
    raster,
    vectors,
    either,
  };

  /// As in "a LAS or LAZ point cloud".
  std::string_view what;
  std::string_view bytes;
  size_t offset = 0;
  Use use = Use::none;
  std::string_view advice;
  std::string_view driver;
  /// The ending that readers know it by, where they need one.
  std::string_view ending;
};

/// The kind of the file that starts with `head`, or null. A few kilobytes are enough.
[[nodiscard]] const FileSignature* signature_of(std::string_view head);

/// `head` without a byte-order mark and white space at its start.
[[nodiscard]] std::string_view from_first_word(std::string_view head);

/// Whether the file that starts with `head` is HTML.
[[nodiscard]] bool is_web_page(std::string_view head);

}  // namespace talus
