#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "core/bytes.h"

/// Temporary files.
namespace talus::platform {

/// A temporary file that has no name, so that not even a crash leaves it behind.
class ScratchFile {
 public:
  /// It takes room on the disk of `folder`, or by default on that of the cache. Throws an Error if
  /// no file can be made there.
  explicit ScratchFile(const std::filesystem::path& folder = {});
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  /// For one thread at a time. Returns where the bytes start. Throws an Error if the disk is full.
  uint64_t append(ByteView bytes);
  /// Safe to call from several threads.
  void read(uint64_t offset, std::span<uint8_t> bytes) const;

 private:
  [[nodiscard]] bool open_in(const std::filesystem::path& folder);
  [[noreturn]] void fail_to_write() const;

  bool is_in_cache_;
  std::filesystem::path folder_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
};

}  // namespace talus::platform
