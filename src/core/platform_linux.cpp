#include "core/platform.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <utility>

#include <sys/xattr.h>
#include <array>
#include <chrono>
#include "core/fail.h"
#include "core/platform_library.h"
#include "core/platform_process.h"
#include "core/platform_scratch.h"

namespace talus::platform {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

std::filesystem::file_time_type file_time(const timespec& time) {
  using namespace std::chrono;
  return file_clock::from_sys(
      sys_time<nanoseconds>(seconds(time.tv_sec) + nanoseconds(time.tv_nsec)));
}

void flush_with(int (*flush)(int), const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  // A folder may let files be put in it, and not be read.
  if (descriptor < 0 && errno == EACCES) return sync();
  if (descriptor < 0) fail("{}: cannot be written: {}.", path.string(), last_error());
  const int result = flush(descriptor);
  const int cause = errno;
  close(descriptor);
  if (result != 0 && cause != EINVAL) {
    fail("{}: cannot be written: {}.", path.string(), std::generic_category().message(cause));
  }
}

/// The last holder of a lock may have removed its file before this one got it.
bool is_still_named(int descriptor, const std::filesystem::path& path) {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor, &held) == 0 && stat(path.c_str(), &named) == 0 &&
         held.st_ino == named.st_ino;
}

}  // namespace

uint64_t physical_memory() {
  const auto machine = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  uint64_t container = 0;
  std::ifstream("/sys/fs/cgroup/memory.max") >> container;
  return container > 0 && container < machine ? container : machine;
}

uint64_t resident_memory() {
  uint64_t mapped = 0;
  uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

void release_freed_memory() {
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

bool stderr_is_terminal() { return isatty(STDERR_FILENO) != 0; }

std::filesystem::path executable_path() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored);
}

std::filesystem::path cache_folder() {
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);
    return std::filesystem::path(value != nullptr ? value : "");
  };
  if (auto own = setting("TALUS_CACHE"); !own.empty()) return own;
  if (const auto cache = setting("XDG_CACHE_HOME"); !cache.empty()) return cache / "talus";
  if (const auto home = setting("HOME"); !home.empty()) return home / ".cache" / "talus";
  return std::filesystem::temp_directory_path() / fmt::format("talus-{}", getuid());
}

std::string file_identity(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{}:{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec);
}

std::optional<FileTimes> file_times(const std::filesystem::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileTimes{status.st_ino, static_cast<uint64_t>(status.st_size), file_time(status.st_mtim),
                   file_time(status.st_ctim), S_ISDIR(status.st_mode)};
}

void flush_to_disk(const std::filesystem::path& path) { flush_with(fsync, path); }

void flush_whole_disk(const std::filesystem::path& folder) { flush_with(syncfs, folder); }

bool copy_access(const std::filesystem::path& from, const std::filesystem::path& to) {
  struct stat wanted{};
  struct stat found{};
  if (stat(from.c_str(), &wanted) != 0 || stat(to.c_str(), &found) != 0) return false;
  // The group and the owner are set separately, since a user may give a file to a group but not to
  // another user.
  bool copied = found.st_gid == wanted.st_gid || chown(to.c_str(), -1, wanted.st_gid) == 0;
  copied &= found.st_uid == wanted.st_uid || chown(to.c_str(), wanted.st_uid, -1) == 0;
  copied &= found.st_mode == wanted.st_mode || chmod(to.c_str(), wanted.st_mode & 07777) == 0;
  for (const char* list : {"system.posix_acl_access", "system.posix_acl_default"}) {
    std::array<char, 8192> entries;
    const ssize_t size = getxattr(from.c_str(), list, entries.data(), entries.size());
    if (size > 0) copied &= setxattr(to.c_str(), list, entries.data(), size, 0) == 0;
  }
  return copied;
}

bool clone_file(const std::filesystem::path& from, const std::filesystem::path& to) {
  const int source = open(from.c_str(), O_RDONLY | O_CLOEXEC);
  if (source < 0) return false;
  const int copy = open(to.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  struct stat status{};
  const bool cloned = copy >= 0 && fstat(source, &status) == 0 &&
                      ioctl(copy, FICLONE, source) == 0 && fchmod(copy, status.st_mode) == 0;
  close(source);
  if (copy >= 0) close(copy);
  if (copy >= 0 && !cloned) unlink(to.c_str());
  return cloned;
}

bool exchange_paths(const std::filesystem::path& a, const std::filesystem::path& b) {
  return renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
}

FileLock::FileLock(std::filesystem::path path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

std::unique_ptr<FileLock> FileLock::try_lock(const std::filesystem::path& path) {
  for (;;) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) throw Error(last_error());
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor);
      return nullptr;
    }
    if (is_still_named(descriptor, path))
      return std::unique_ptr<FileLock>(new FileLock(path, descriptor));
    close(descriptor);
  }
}

std::unique_ptr<FileLock> FileLock::share(const std::filesystem::path& path) {
  for (;;) {
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) throw Error(error.message());
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 && errno == ENOENT) continue;
    if (descriptor < 0) throw Error(last_error());
    flock(descriptor, LOCK_SH);
    if (is_still_named(descriptor, path))
      return std::unique_ptr<FileLock>(new FileLock({}, descriptor));
    close(descriptor);
  }
}

FileLock::~FileLock() {
  if (!path_.empty()) unlink(path_.c_str());
  close(descriptor_);
}

MappedFile::MappedFile(const std::filesystem::path& path) {
  std::error_code error;
  size_ = std::filesystem::file_size(path, error);
  if (error) fail("{}: cannot be read: {}.", path.string(), error.message());
  if (size_ == 0) return;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("{}: cannot be read: {}.", path.string(), last_error());
  // Another file may have taken the name since.
  if (struct stat status{}; fstat(descriptor, &status) == 0) size_ = status.st_size;
  data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const std::string cause = last_error();
  close(descriptor);
  if (data_ == MAP_FAILED) fail("{}: cannot be read: {}.", path.string(), cause);
}

MappedFile::~MappedFile() {
  if (data_ != nullptr) munmap(data_, size_);
}

void MappedFile::release_pages() const {
  if (data_ != nullptr) madvise(data_, size_, MADV_DONTNEED);
}

ScratchFile::ScratchFile(const std::filesystem::path& folder) : is_in_cache_(folder.empty()) {
  if (open_in(is_in_cache_ ? cache_folder() : folder)) return;
  // The system's folder for temporary files is often in memory, so it is only the second choice.
  std::error_code none;
  if (!is_in_cache_ || !open_in(std::filesystem::temp_directory_path(none))) fail_to_write();
}

ScratchFile::~ScratchFile() { close(descriptor_); }

bool ScratchFile::open_in(const std::filesystem::path& folder) {
  folder_ = folder;
  std::error_code seen_when_opening;
  std::filesystem::create_directories(folder, seen_when_opening);
  descriptor_ = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  if (descriptor_ >= 0) return true;
  // Not every file system can make a file without a name.
  std::string name = (folder / "scratch-XXXXXX").string();
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ >= 0) unlink(name.c_str());
  return descriptor_ >= 0;
}

void ScratchFile::fail_to_write() const {
  fail("{}: cannot write a temporary file here: {}. Make room{}, then run the same command again.",
       folder_.string(), last_error(),
       is_in_cache_ ? ", or set TALUS_CACHE to another folder" : "");
}

uint64_t ScratchFile::append(ByteView bytes) {
  const uint64_t start = size_;
  while (!bytes.empty()) {
    const ssize_t count =
        pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) fail_to_write();
    size_ += count;
    bytes = bytes.subspan(count);
  }
  return start;
}

void ScratchFile::read(uint64_t offset, std::span<uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0)
      fail("{}: cannot read a temporary file here. Run the same command again.", folder_.string());
    offset += count;
    bytes = bytes.subspan(count);
  }
}

std::optional<int> run_program(const std::vector<std::string>& arguments,
                               const std::filesystem::path& log) {
  std::vector<std::string> owned = arguments;
  std::vector<char*> pointers;
  pointers.reserve(owned.size() + 1);
  for (std::string& argument : owned) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int64_t process_id() { return getpid(); }

void* load_library(const std::string& name) { return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

}  // namespace talus::platform
