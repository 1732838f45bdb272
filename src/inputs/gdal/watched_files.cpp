#include "inputs/gdal/watched_files.h"

#include <cpl_vsi.h>

#include <cerrno>
#include <map>
#include <mutex>

#include <cstring>
#include "core/fail.h"
#include "inputs/files/recording.h"

namespace talus {
namespace {

constexpr const char* checked_prefix = "/vsitalusout/";
constexpr const char* recording_prefix = "/vsitalusin/";

std::mutex write_failures_mutex;

/// The first error number of each file that has had one, by its path.
std::map<std::string, int>& write_failures() {
  static std::map<std::string, int> failures;
  return failures;
}

/// Removes the failures of the files that start with `stem`, and returns one of them, or zero.
int take_write_failure(const std::string& stem) {
  const std::scoped_lock lock(write_failures_mutex);
  int cause = 0;
  for (auto failure = write_failures().lower_bound(stem);
       failure != write_failures().end() && failure->first.starts_with(stem);) {
    cause = failure->second;
    failure = write_failures().erase(failure);
  }
  return cause;
}

bool has_write_failure(const std::string& path) {
  const std::scoped_lock lock(write_failures_mutex);
  return write_failures().contains(path);
}

struct CheckedFile {
  static CheckedFile& of(void* handle) { return *static_cast<CheckedFile*>(handle); }

  /// Seeking and closing write too, when they empty the buffer.
  [[nodiscard]] int noting(int status) const {
    if (status != 0 && is_written) {
      const int cause = errno != 0 ? errno : EIO;
      const std::scoped_lock lock(write_failures_mutex);
      write_failures().emplace(path, cause);
    }
    return status;
  }

  VSILFILE* file = nullptr;
  std::string path;
  bool is_written = false;
};

void* open_checked(void* /*unused*/, const char* path, const char* access) {
  const std::string_view mode = access;
  CheckedFile opened{VSIFOpenL(path, access), path, mode.find_first_of("wa+") != std::string::npos};
  if (opened.file != nullptr) return new CheckedFile(std::move(opened));
  // Drivers also open files only to see whether they exist.
  if (!mode.starts_with('r')) std::ignore = opened.noting(-1);
  return nullptr;
}

void* open_recording(void* /*unused*/, const char* path, const char* /*access*/) {
  void* file = open_checked(nullptr, path, "rb");
  if (std::error_code ignored; file != nullptr && !std::filesystem::is_directory(path, ignored))
    record_file(path);
  return file;
}

void add_file_calls(VSIFilesystemPluginCallbacksStruct& calls) {
  calls.close = [](void* handle) {
    const std::unique_ptr<CheckedFile> checked(&CheckedFile::of(handle));
    return checked->noting(VSIFCloseL(checked->file));
  };
  calls.tell = [](void* handle) { return VSIFTellL(CheckedFile::of(handle).file); };
  calls.eof = [](void* handle) { return VSIFEofL(CheckedFile::of(handle).file); };
  calls.seek = [](void* handle, vsi_l_offset offset, int from) {
    return CheckedFile::of(handle).noting(VSIFSeekL(CheckedFile::of(handle).file, offset, from));
  };
  calls.flush = [](void* handle) {
    return CheckedFile::of(handle).noting(VSIFFlushL(CheckedFile::of(handle).file));
  };
  calls.truncate = [](void* handle, vsi_l_offset size) {
    return CheckedFile::of(handle).noting(VSIFTruncateL(CheckedFile::of(handle).file, size));
  };
  calls.read = [](void* handle, void* bytes, size_t size, size_t count) {
    const CheckedFile& checked = CheckedFile::of(handle);
    // GDAL would empty the buffer itself here, and not look at the result.
    if (checked.is_written) std::ignore = checked.noting(VSIFFlushL(checked.file));
    // The DXF driver reads back a line of its file and searches for the line's end even if the read
    // failed, so it is given newlines.
    if (has_write_failure(checked.path)) std::memset(bytes, '\n', size * count);
    return VSIFReadL(bytes, size, count, checked.file);
  };
  calls.write = [](void* handle, const void* bytes, size_t size, size_t count) {
    const size_t written = VSIFWriteL(bytes, size, count, CheckedFile::of(handle).file);
    std::ignore = CheckedFile::of(handle).noting(written == count || size == 0 ? 0 : -1);
    return written;
  };
}

void install_file_system(const char* prefix, VSIFilesystemPluginOpenCallback open) {
  VSIFilesystemPluginCallbacksStruct* calls = VSIAllocFilesystemPluginCallbacksStruct();
  calls->open = open;
  add_file_calls(*calls);
  calls->stat = [](void*, const char* path, VSIStatBufL* status, int flags) {
    return VSIStatExL(path, status, flags);
  };
  calls->unlink = [](void*, const char* path) { return VSIUnlink(path); };
  calls->rename = [](void*, const char* from, const char* to) { return VSIRename(from, to); };
  calls->mkdir = [](void*, const char* path, long mode) { return VSIMkdir(path, mode); };
  calls->rmdir = [](void*, const char* path) { return VSIRmdir(path); };
  calls->read_dir = [](void*, const char* path, int most) { return VSIReadDirEx(path, most); };
  VSIInstallPluginHandler(prefix, calls);
  VSIFreeFilesystemPluginCallbacksStruct(calls);
}

}  // namespace

void install_watched_files() {
  install_file_system(checked_prefix, open_checked);
  install_file_system(recording_prefix, open_recording);
}

std::string name_that_records(const std::string& path) { return recording_prefix + path; }

GdalOutput::GdalOutput(const std::filesystem::path& path, std::string shown)
    : stem_(std::filesystem::absolute(path).replace_extension().string()),
      name_(checked_prefix + std::filesystem::absolute(path).string()),
      shown_(std::move(shown)) {}

GdalOutput::~GdalOutput() { take_write_failure(stem_); }

void GdalOutput::check() const {
  if (const int cause = take_write_failure(stem_); cause != 0)
    fail("{}: cannot be written: {}.", shown_, std::generic_category().message(cause));
}

}  // namespace talus
