#pragma once

#include <deque>
#include <exception>

#include "core/bytes.h"
#include "talus/runtime/tile_source.h"

struct sqlite3;

namespace talus::sql {

/// FileBytes as a read-only file of SQLite's. For one thread at a time.
class BytesFile {
 public:
  explicit BytesFile(FileBytes bytes) : bytes_(std::move(bytes)) {}

  /// As sqlite3_open_v2. This object must outlive the connection.
  [[nodiscard]] int open(sqlite3** connection);
  /// Throws what a read has thrown since the last call, which SQLite could only report as a code.
  void throw_any_failure();

  [[nodiscard]] uint64_t size() const { return bytes_.size; }
  /// Returns SQLite's code.
  [[nodiscard]] int read(uint64_t offset, std::span<uint8_t> into) noexcept;

 private:
  struct Run {
    uint64_t offset = 0;
    Bytes bytes;
  };

  [[nodiscard]] const Run& run_over(uint64_t offset, size_t size);

  FileBytes bytes_;
  /// The latest reads, newest first.
  std::deque<Run> runs_;
  std::exception_ptr failure_;
};

}  // namespace talus::sql
