#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "core/platform.h"

namespace talus {

/// Text that differs after any write to a file, even one that keeps its size and its time.
[[nodiscard]] std::string stamp_of(const platform::FileTimes& times);

/// hash_file, but a large file is read only once while its stamp stays the same: the answer is kept
/// in the cache.
[[nodiscard]] std::optional<uint64_t> remembered_checksum(const std::filesystem::path& path);

}  // namespace talus
