#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/bytes.h"
#include "core/platform.h"

/// An on-disk cache of data that talus can make or fetch again. It is held to $TALUS_CACHE_GB
/// gigabytes by removing the least recently used entries, and anything unused for 30 days is
/// removed.
namespace talus::cache {

/// Each has a folder in the cache.
enum class Kind : uint8_t {
  cooks,
  view,
  downloads,
  features,
  conversions,
  mesh_surveys,
  checksums,
  folder_sources,
  raster_surveys,
  cloud_surveys,
};

/// A folder in the cache, which no run removes while this lives. Several runs may hold it at once.
class Entry {
 public:
  /// Makes the folder. Throws an Error that names it if that cannot be done.
  Entry(Kind kind, uint64_t id);
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  /// Brings the cache back within its limit, unless a job is failing and may want to resume.
  ~Entry();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
  uint64_t limit_;
  std::unique_ptr<platform::FileLock> lock_;
};

/// Small records are only shortcuts, so a cache that cannot be read or written is no error here.
[[nodiscard]] std::optional<Bytes> recall(Kind kind, uint64_t id);
void remember(Kind kind, uint64_t id, ByteView bytes);

/// The path of a record that is too large to pass as bytes, and may be absent. Write it under a
/// unique_part_name and rename it. Any run may remove it, so keep it open while it is needed.
[[nodiscard]] std::filesystem::path place_to_use(Kind kind, uint64_t id);

}  // namespace talus::cache
