#include "archive/remembered_checksum.h"

#include <fmt/core.h>

#include <charconv>
#include <chrono>

#include "core/cache.h"
#include "core/hash.h"

namespace talus {
namespace {

/// Smaller files are read about as quickly as their records.
constexpr uint64_t least_remembered_bytes = 1 << 18;
/// The coarsest clock of a file system. A second write within one tick would leave the stamp alone.
constexpr std::chrono::seconds clock_tick{2};

}  // namespace

std::string stamp_of(const platform::FileTimes& times) {
  return fmt::format("{}:{}:{}:{}", times.inode, times.size,
                     times.modified.time_since_epoch().count(),
                     times.changed.time_since_epoch().count());
}

std::optional<uint64_t> remembered_checksum(const std::filesystem::path& path) {
  const std::optional<platform::FileTimes> times = platform::file_times(path);
  if (!times || times->size < least_remembered_bytes) return hash_file(path);
  const uint64_t id = hash_text(std::filesystem::absolute(path).lexically_normal().string());
  const std::string stamp = stamp_of(*times) + ' ';
  const Bytes record = cache::recall(cache::Kind::checksums, id).value_or(Bytes());
  if (const std::string_view text = text_of(record);
      text.starts_with(stamp) && text.size() == stamp.size() + 16) {
    uint64_t checksum = 0;
    std::from_chars(text.data() + stamp.size(), text.data() + text.size(), checksum, 16);
    return checksum;
  }
  const bool is_settled =
      times->changed + clock_tick < std::filesystem::file_time_type::clock::now();
  const std::optional<uint64_t> checksum = hash_file(path);
  if (checksum && is_settled) {
    cache::remember(cache::Kind::checksums, id,
                    bytes_of(fmt::format("{}{:016x}", stamp, *checksum)));
  }
  return checksum;
}

}  // namespace talus
