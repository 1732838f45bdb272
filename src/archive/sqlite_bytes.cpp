#include "archive/sqlite_bytes.h"

#include <sqlite3.h>

#include <algorithm>
#include <utility>

namespace talus::sql {
namespace {

struct OpenBytes {
  sqlite3_file base;
  BytesFile* file;
};

BytesFile& bytes_file_of(sqlite3_file* file) { return *reinterpret_cast<OpenBytes*>(file)->file; }

/// SQLite passes only a name from `open` to the file system, and opens the file within that call.
thread_local BytesFile* bytes_being_opened = nullptr;

const sqlite3_io_methods bytes_methods{
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead =
        [](sqlite3_file* file, void* into, int size, sqlite3_int64 offset) {
          return bytes_file_of(file).read(static_cast<uint64_t>(offset),
                                          {static_cast<uint8_t*>(into), static_cast<size_t>(size)});
        },
    .xWrite = [](sqlite3_file*, const void*, int, sqlite3_int64) { return SQLITE_READONLY; },
    .xTruncate = [](sqlite3_file*, sqlite3_int64) { return SQLITE_READONLY; },
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
          *size = static_cast<sqlite3_int64>(bytes_file_of(file).size());
          return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock =
        [](sqlite3_file*, int* locked) {
          *locked = 0;
          return SQLITE_OK;
        },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 4096; },
    // So SQLite looks for no journal or log beside it.
    .xDeviceCharacteristics = [](sqlite3_file*) { return SQLITE_IOCAP_IMMUTABLE; }};

int open_bytes(sqlite3_vfs* /*vfs*/, const char* /*name*/, sqlite3_file* file, int flags,
               int* given_flags) {
  file->pMethods = nullptr;
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0 || bytes_being_opened == nullptr) return SQLITE_CANTOPEN;
  *reinterpret_cast<OpenBytes*>(file) = {{&bytes_methods}, bytes_being_opened};
  if (given_flags != nullptr) *given_flags = SQLITE_OPEN_READONLY;
  return SQLITE_OK;
}

const char* bytes_file_system() {
  // The system's own gives the clock and random numbers.
  static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
  [[maybe_unused]] static const int registered = [] {
    vfs.szOsFile = sizeof(OpenBytes);
    vfs.pNext = nullptr;
    // A process may hold several copies of talus, each with its own `bytes_being_opened`.
    static const std::string name = "talus-" + std::to_string(reinterpret_cast<uintptr_t>(&vfs));
    vfs.zName = name.c_str();
    vfs.xOpen = open_bytes;
    vfs.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_READONLY; };
    vfs.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) {
      *exists = 0;
      return SQLITE_OK;
    };
    vfs.xFullPathname = [](sqlite3_vfs*, const char* given, int size, char* full) {
      sqlite3_snprintf(size, full, "%s", given);
      return SQLITE_OK;
    };
    return sqlite3_vfs_register(&vfs, 0);
  }();
  // An engine may unload talus and keep SQLite.
  static const std::unique_ptr<sqlite3_vfs, decltype(&sqlite3_vfs_unregister)> until_unloaded(
      &vfs, sqlite3_vfs_unregister);
  return vfs.zName;
}

}  // namespace

int BytesFile::open(sqlite3** connection) {
  bytes_being_opened = this;
  const int status = sqlite3_open_v2(
      "archive", connection, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, bytes_file_system());
  bytes_being_opened = nullptr;
  return status;
}

void BytesFile::throw_any_failure() {
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

int BytesFile::read(uint64_t offset, std::span<uint8_t> into) noexcept {
  try {
    const size_t there = std::min<uint64_t>(into.size(), size() - std::min(offset, size()));
    if (there > 0) {
      const Run& run = run_over(offset, there);
      std::copy_n(run.bytes.data() + (offset - run.offset), there, into.data());
    }
    std::ranges::fill(into.subspan(there), 0);
    return there == into.size() ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
  } catch (...) {
    failure_ = std::current_exception();
    return SQLITE_IOERR_READ;
  }
}

// SQLite reads a page at a time, and a tile's pages mostly follow each other. Each read may be a
// trip to a server, so they are taken in runs, which grow while reading goes straight on.
const BytesFile::Run& BytesFile::run_over(uint64_t offset, size_t size) {
  constexpr size_t shortest_run = 64 << 10;
  constexpr size_t longest_run = 512 << 10;
  constexpr size_t most_runs = 8;
  size_t length = shortest_run;
  for (const Run& run : runs_) {
    const uint64_t end = run.offset + run.bytes.size();
    if (offset >= run.offset && offset + size <= end) return run;
    if (offset == end) length = std::min(2 * run.bytes.size(), longest_run);
  }
  Run run{offset, Bytes(std::min<uint64_t>(std::max(length, size), bytes_.size - offset))};
  bytes_.read(offset, run.bytes);
  if (runs_.size() == most_runs) runs_.pop_back();
  return runs_.emplace_front(std::move(run));
}

}  // namespace talus::sql
