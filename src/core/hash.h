#pragma once

#include <cstdint>
#include <string_view>

#include <filesystem>
#include <optional>
#include "core/bytes.h"

namespace talus {

/// XXH3, 64 bits. Chain calls through `seed` to hash several things.
[[nodiscard]] uint64_t hash_bytes(ByteView bytes, uint64_t seed = 0);

[[nodiscard]] inline uint64_t hash_text(std::string_view text, uint64_t seed = 0) {
  return hash_bytes(bytes_of(text), seed);
}

[[nodiscard]] inline uint64_t hash_number(uint64_t number, uint64_t seed = 0) {
  return hash_bytes({reinterpret_cast<const uint8_t*>(&number), sizeof number}, seed);
}

/// hash_bytes of a whole file, in little memory. Nothing if it cannot be read.
[[nodiscard]] std::optional<uint64_t> hash_file(const std::filesystem::path& path);

}  // namespace talus
