#include "core/files.h"

#include <cerrno>
#include <fstream>
#include <tuple>

#include <random>
#include "core/fail.h"

namespace talus {

Bytes read_file(const std::filesystem::path& path, uint64_t limit) {
  std::error_code error;
  // This names the cause for a folder or a missing file, and does not wait on a pipe.
  std::ignore = std::filesystem::file_size(path, error);
  if (error) fail("{}: cannot be read: {}.", path.string(), error.message());
  // The size that counts is the open file's, since another may take its name at any time.
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) fail("{}: cannot be read: {}.", path.string(), std::generic_category().message(errno));
  const auto size = static_cast<uint64_t>(file.tellg());
  if (size > limit) fail("{}: has {} bytes, and the limit is {}.", path.string(), size, limit);
  Bytes bytes(size);
  if (!file.seekg(0).read(reinterpret_cast<char*>(bytes.data()),
                          static_cast<std::streamsize>(size))) {
    fail("{}: cannot be read: {}.", path.string(), std::generic_category().message(errno));
  }
  return bytes;
}

void write_file(const std::filesystem::path& path, ByteView bytes) {
  std::error_code ignored;  // opening the file reports the same causes
  std::filesystem::remove(path, ignored);
  std::ofstream file(path, std::ios::binary);
  if (!file) {
    std::filesystem::create_directories(path.parent_path(), ignored);
    file.clear();
    file.open(path, std::ios::binary);
  }
  file.write(reinterpret_cast<const char*>(bytes.data()),
             static_cast<std::streamsize>(bytes.size()));
  file.close();
  if (!file) {
    fail("{}: cannot be written: {}.", path.string(), std::generic_category().message(errno));
  }
}

void replace_file(const std::filesystem::path& path, ByteView bytes) {
  const std::filesystem::path part = unique_part_name(path);
  try {
    write_file(part, bytes);
    std::filesystem::rename(part, path);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(part, ignored);
    throw;
  }
}

std::filesystem::path unique_part_name(const std::filesystem::path& path) {
  return std::filesystem::path(path).replace_extension(
      fmt::format("{:08x}.part{}", std::random_device{}(), path.extension().string()));
}

}  // namespace talus
