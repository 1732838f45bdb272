#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.h"

/// Every call that standard C++ does not offer. A port to another system changes platform.cpp.
namespace talus::platform {

[[nodiscard]] uint64_t physical_memory();
/// The bytes of memory that this process holds now.
[[nodiscard]] uint64_t resident_memory();
/// Gives back to the system what the allocator has kept of freed memory.
void release_freed_memory();
[[nodiscard]] bool stderr_is_terminal();
[[nodiscard]] std::filesystem::path executable_path();
/// Where talus keeps what it can make or fetch again: $TALUS_CACHE, or the user's cache folder.
[[nodiscard]] std::filesystem::path cache_folder();

/// Text that changes when the file at `path` is replaced or modified. Empty if there is none.
[[nodiscard]] std::string file_identity(const std::filesystem::path& path);
/// Waits until the file, or all that was written to the folder's disk, would survive a power cut.
void flush_to_disk(const std::filesystem::path& path);
/// Makes `to` a copy that shares the blocks of `from`, as XFS and Btrfs can. False where the file
/// system cannot, and then no file is made.
[[nodiscard]] bool clone_file(const std::filesystem::path& from, const std::filesystem::path& to);
/// Swaps two paths in one step. False where the file system cannot.
[[nodiscard]] bool exchange_paths(const std::filesystem::path& a, const std::filesystem::path& b);

/// A lock between processes, on a file that exists while it is held. A crash releases it.
class FileLock {
 public:
  /// Null when it is held elsewhere. Throws Error if the file cannot be made.
  [[nodiscard]] static std::unique_ptr<FileLock> try_lock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  FileLock(std::filesystem::path path, int descriptor);

  std::filesystem::path path_;
  int descriptor_;
};

/// A file's bytes, paged in as they are read.
class MappedFile {
 public:
  /// Throws an Error that names the file and the cause.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  [[nodiscard]] ByteView bytes() const { return {static_cast<const uint8_t*>(data_), size_}; }
  /// Gives back the memory of what has been read so far. The bytes stay readable.
  void release_pages() const;

 private:
  void* data_ = nullptr;
  size_t size_ = 0;
};

/// Runs a program from PATH, with no shell, and sends all that it prints to the file `log`.
/// Returns its exit status, or nothing when there is no such program.
[[nodiscard]] std::optional<int> run_program(const std::vector<std::string>& arguments,
                                             const std::filesystem::path& log);

}  // namespace talus::platform
