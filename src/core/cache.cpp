#include "core/cache.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <vector>

#include "core/fail.h"
#include "core/files.h"

namespace talus::cache {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 10> kind_folders{
    "cooks",        "view",      "downloads",      "features",       "conversions",
    "mesh-surveys", "checksums", "folder-sources", "raster-surveys", "cloud-surveys"};
constexpr size_t id_digits = 16;
constexpr std::chrono::days longest_unused{30};
constexpr std::string_view lock_name = ".lock";

uint64_t limit_in_bytes() {
  const char* setting = std::getenv("TALUS_CACHE_GB");
  const std::string_view text = setting != nullptr && *setting != '\0' ? setting : "20";
  double gigabytes = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), gigabytes).ptr;
  if (end != text.data() + text.size() || !(gigabytes >= 0 && gigabytes <= 1e9)) {
    fail("TALUS_CACHE_GB is \"{}\", and must be a number of gigabytes, as in 20 or 0.5.", text);
  }
  return static_cast<uint64_t>(gigabytes * 1e9);
}

/// A new cache is for its user alone, since it holds their data and their paths.
fs::path place_of(Kind kind, uint64_t id) {
  const fs::path folder =
      fs::absolute(platform::cache_folder()) / kind_folders.at(static_cast<size_t>(kind));
  std::error_code reported_on_use;
  if (fs::create_directories(folder, reported_on_use))
    fs::permissions(folder, fs::perms::others_all, fs::perm_options::remove, reported_on_use);
  return folder / fmt::format("{:0{}x}", id, id_digits);
}

void mark_used(const fs::path& path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

struct Held {
  fs::path path;
  fs::file_time_type used;
  uint64_t size = 0;
};

uint64_t size_on_disk(const fs::directory_entry& entry) {
  constexpr uint64_t block = 4096;
  std::error_code gone;
  if (!fs::is_directory(entry.symlink_status(gone))) {
    const uint64_t size = entry.file_size(gone);
    return gone ? 0 : (size + block - 1) / block * block;
  }
  uint64_t size = block;
  for (const fs::directory_entry& part : fs::directory_iterator(entry, gone))
    size += size_on_disk(part);
  return size;
}

/// Lists only the entries with names that talus gives, since the cache's folder may hold other
/// files too.
std::vector<Held> held_entries() {
  std::vector<Held> held;
  std::error_code gone;
  for (const std::string_view kind : kind_folders) {
    for (const auto& entry : fs::directory_iterator(platform::cache_folder() / kind, gone)) {
      const std::string name = entry.path().filename().string();
      const size_t digits = std::min(name.find_first_not_of("0123456789abcdef"), name.size());
      const std::string_view rest = std::string_view(name).substr(digits);
      const bool is_ours = rest.empty() || rest.find(".talus") != std::string_view::npos ||
                           rest.ends_with(".gpkg") || rest.ends_with(".part");
      if (digits == id_digits && is_ours)
        held.push_back({entry.path(), entry.last_write_time(gone), size_on_disk(entry)});
    }
  }
  return held;
}

bool remove_unless_in_use(const fs::path& path) {
  std::error_code gone;
  if (!fs::is_directory(fs::symlink_status(path, gone))) return fs::remove(path, gone);
  const auto lock = platform::FileLock::try_lock(path / lock_name);
  if (!lock) return false;
  // The entry is renamed away in one step, so that a run waiting for the lock starts on an empty
  // folder.
  const fs::path doomed = unique_part_name(path);
  fs::rename(path, doomed);
  fs::remove_all(doomed);
  return true;
}

void trim(uint64_t limit) {
  std::vector<Held> held = held_entries();
  std::ranges::sort(held, {}, &Held::used);
  uint64_t total = 0;
  for (const Held& entry : held) total += entry.size;
  const auto oldest_kept = fs::file_time_type::clock::now() - longest_unused;
  for (const Held& entry : held) {
    if (total <= limit && entry.used >= oldest_kept) break;
    try {
      if (remove_unless_in_use(entry.path)) total -= entry.size;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): another run took it
    }
  }
}

/// Trims the cache at most once an hour, since listing all of it costs far more than writing a
/// small record.
void trim_now_and_then() {
  const fs::path marker = platform::cache_folder() / ".trimmed";
  std::error_code never;
  const fs::file_time_type last = fs::last_write_time(marker, never);
  if (!never && last > fs::file_time_type::clock::now() - std::chrono::hours(1)) return;
  write_file(marker, {});
  trim(limit_in_bytes());
}

}  // namespace

Entry::Entry(Kind kind, uint64_t id) : folder_(place_of(kind, id)), limit_(limit_in_bytes()) {
  try {
    lock_ = platform::FileLock::share(folder_ / lock_name);
  } catch (const Error& cause) {
    fail("{}: cannot be written: {}. Set TALUS_CACHE to another folder.", folder_.string(),
         cause.what());
  }
  mark_used(folder_);
}

Entry::~Entry() {
  mark_used(folder_);
  lock_.reset();
  try {
    if (std::uncaught_exceptions() == 0) trim(limit_);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next run tries again
  }
}

std::optional<Bytes> recall(Kind kind, uint64_t id) {
  try {
    const fs::path path = place_of(kind, id);
    if (!fs::exists(path)) return std::nullopt;
    mark_used(path);
    return read_file(path);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

void remember(Kind kind, uint64_t id, ByteView bytes) {
  try {
    replace_file(place_of(kind, id), bytes);
    trim_now_and_then();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): see the header
  }
}

fs::path place_to_use(Kind kind, uint64_t id) {
  fs::path path = place_of(kind, id);
  mark_used(path);
  try {
    trim_now_and_then();
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): writing will report it
  }
  return path;
}

}  // namespace talus::cache
