// The calls that the runtime makes. Those that only the tools make are not ported.
#include "core/platform.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <aclapi.h>
#include <io.h>

#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "core/fail.h"
#include "core/platform_process.h"

namespace talus::platform {
namespace {

constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

std::string last_error() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Null if the file or folder cannot be opened.
Handle open_handle(const std::filesystem::path& path, DWORD access, DWORD sharing = share_all,
                   DWORD creation = OPEN_EXISTING, DWORD flags = FILE_FLAG_BACKUP_SEMANTICS) {
  const HANDLE handle =
      CreateFileW(path.c_str(), access, sharing, nullptr, creation, flags, nullptr);
  return {handle == INVALID_HANDLE_VALUE ? nullptr : handle, CloseHandle};
}

int to_descriptor(Handle handle) {
  return _open_osfhandle(reinterpret_cast<intptr_t>(handle.release()), 0);
}

/// Windows counts tenths of a microsecond from the year 1601.
std::filesystem::file_time_type file_time(LARGE_INTEGER time) {
  using namespace std::chrono;
  using Ticks = duration<int64_t, std::ratio<1, 10'000'000>>;
  return file_clock::from_sys(sys_days(1601y / January / 1) + Ticks(time.QuadPart));
}

}  // namespace

std::filesystem::path cache_folder() {
  const auto setting = [](const wchar_t* name) {
    const wchar_t* value = _wgetenv(name);
    return std::filesystem::path(value != nullptr ? value : L"");
  };
  if (auto own = setting(L"TALUS_CACHE"); !own.empty()) return own;
  if (const auto data = setting(L"LOCALAPPDATA"); !data.empty()) return data / "talus";
  return std::filesystem::temp_directory_path() / "talus";
}

std::string file_identity(const std::filesystem::path& path) {
  const std::optional<FileTimes> times = file_times(path);
  if (!times) return {};
  return fmt::format("{}:{}:{}", times->inode, times->size,
                     times->modified.time_since_epoch().count());
}

std::optional<FileTimes> file_times(const std::filesystem::path& path) {
  const Handle file = open_handle(path, FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION about{};
  FILE_BASIC_INFO times{};
  if (!file || !GetFileInformationByHandle(file.get(), &about) ||
      !GetFileInformationByHandleEx(file.get(), FileBasicInfo, &times, sizeof(times))) {
    return std::nullopt;
  }
  return FileTimes{uint64_t{about.nFileIndexHigh} << 32 | about.nFileIndexLow,
                   uint64_t{about.nFileSizeHigh} << 32 | about.nFileSizeLow,
                   file_time(times.LastWriteTime), file_time(times.ChangeTime),
                   (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0};
}

void flush_to_disk(const std::filesystem::path& path) {
  // NTFS keeps a journal of the names in a folder.
  if (std::filesystem::is_directory(path)) return;
  const Handle file = open_handle(path, GENERIC_WRITE);
  if (!file || !FlushFileBuffers(file.get()))
    fail("{}: cannot be written: {}.", path.string(), last_error());
}

void flush_whole_disk(const std::filesystem::path& folder) {
  // Only an administrator may flush a whole volume.
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    flush_to_disk(entry.path());
}

bool copy_access(const std::filesystem::path& from, const std::filesystem::path& to) {
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR found = nullptr;
  if (GetNamedSecurityInfoW(from.c_str(), SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, nullptr,
                            nullptr, &list, nullptr, &found) != ERROR_SUCCESS) {
    return false;
  }
  const std::unique_ptr<void, decltype(&LocalFree)> owned(found, LocalFree);
  SECURITY_DESCRIPTOR_CONTROL control = 0;
  DWORD revision = 0;
  GetSecurityDescriptorControl(found, &control, &revision);
  const SECURITY_INFORMATION inheritance = (control & SE_DACL_PROTECTED) != 0
                                               ? PROTECTED_DACL_SECURITY_INFORMATION
                                               : UNPROTECTED_DACL_SECURITY_INFORMATION;
  return SetNamedSecurityInfoW(to.wstring().data(), SE_FILE_OBJECT,
                               DACL_SECURITY_INFORMATION | inheritance, nullptr, nullptr, list,
                               nullptr) == ERROR_SUCCESS;
}

bool clone_file(const std::filesystem::path& /*from*/, const std::filesystem::path& /*to*/) {
  return false;
}

bool exchange_paths(const std::filesystem::path& /*a*/, const std::filesystem::path& /*b*/) {
  return false;
}

int64_t process_id() { return GetCurrentProcessId(); }

FileLock::FileLock(std::filesystem::path path, int descriptor)
    : path_(std::move(path)), descriptor_(descriptor) {}

// A lock is an open file that others may not open for writing.
std::unique_ptr<FileLock> FileLock::try_lock(const std::filesystem::path& path) {
  Handle file =
      open_handle(path, GENERIC_WRITE, FILE_SHARE_DELETE, OPEN_ALWAYS, FILE_FLAG_DELETE_ON_CLOSE);
  if (file) return std::unique_ptr<FileLock>(new FileLock({}, to_descriptor(std::move(file))));
  if (GetLastError() == ERROR_SHARING_VIOLATION) return nullptr;
  throw Error(last_error());
}

std::unique_ptr<FileLock> FileLock::share(const std::filesystem::path& path) {
  for (;;) {
    std::error_code error;
    std::filesystem::create_directories(path.parent_path(), error);
    if (error) throw Error(error.message());
    Handle file = open_handle(path, GENERIC_WRITE, share_all, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL);
    if (file) return std::unique_ptr<FileLock>(new FileLock({}, to_descriptor(std::move(file))));
    if (GetLastError() != ERROR_SHARING_VIOLATION && GetLastError() != ERROR_PATH_NOT_FOUND)
      throw Error(last_error());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

FileLock::~FileLock() { _close(descriptor_); }

}  // namespace talus::platform
