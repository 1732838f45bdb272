#pragma once

#include <filesystem>

#include "core/bytes.h"

namespace talus {

/// The whole file. Throws an Error that names it if it cannot be read or is longer than `limit`.
[[nodiscard]] Bytes read_file(const std::filesystem::path& path, uint64_t limit = 1ULL << 31);

/// Makes missing folders, and replaces the file with a new one, so that other hard links to the
/// old one keep their contents. Throws an Error that names the file and the cause.
void write_file(const std::filesystem::path& path, ByteView bytes);

/// As write_file, but other processes see the old file or the new one, and never a part.
void replace_file(const std::filesystem::path& path, ByteView bytes);

/// A name beside `path`, with its extension, that no other run will choose.
[[nodiscard]] std::filesystem::path unique_part_name(const std::filesystem::path& path);

}  // namespace talus
