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

/// These two hash what is in memory, so the type must have no padding and no pointers.
template <std::ranges::contiguous_range R>
[[nodiscard]] uint64_t hash_array(const R& values, uint64_t seed = 0) {
  static_assert(std::is_trivially_copyable_v<std::ranges::range_value_t<R>>);
  return hash_bytes(
      {reinterpret_cast<const uint8_t*>(std::ranges::data(values)), std::span(values).size_bytes()},
      seed);
}
template <class T>
[[nodiscard]] uint64_t hash_value(const T& value, uint64_t seed = 0) {
  return hash_array(std::span(&value, 1), seed);
}

[[nodiscard]] inline uint64_t hash_number(uint64_t number, uint64_t seed = 0) {
  return hash_value(number, seed);
}

/// hash_bytes of a whole file, in little memory. Nothing if it cannot be read.
[[nodiscard]] std::optional<uint64_t> hash_file(const std::filesystem::path& path);

}  // namespace talus
