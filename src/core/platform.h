#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.h"

/// Every call that standard C++ does not offer. Each system has them in its platform_SYSTEM.cpp.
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
/// What the file system says of a file. No program can set `changed`, so every write shows in it.
struct FileTimes {
  uint64_t inode = 0;
  uint64_t size = 0;
  std::filesystem::file_time_type modified;
  std::filesystem::file_time_type changed;
  bool is_folder = false;
};
/// Follows links. Nothing if there is no such file.
[[nodiscard]] std::optional<FileTimes> file_times(const std::filesystem::path& path);
/// Waits until a file's bytes, or the names in a folder, would survive a power cut.
void flush_to_disk(const std::filesystem::path& path);
/// The same for all that was written to the disk of `folder`, which is quicker for many files.
void flush_whole_disk(const std::filesystem::path& folder);
/// Gives `to` the mode, owner, group and access lists of `from`. False if some cannot be given.
bool copy_access(const std::filesystem::path& from, const std::filesystem::path& to);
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
  /// A lock that others may share, and that keeps `try_lock` out. It waits for its turn, makes the
  /// file's folder, and leaves the file behind.
  [[nodiscard]] static std::unique_ptr<FileLock> share(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  FileLock(std::filesystem::path path, int descriptor);

  /// The file to remove at the end, if any.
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
