#include "store/ready_sources.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <mutex>

#include "core/fail.h"
#include "core/files.h"
#include "store/tile_store.h"

namespace talus {
namespace {

class ReadySource final : public TileSource {
 public:
  ReadySource(std::string name, ReadSourceFile read)
      : name_(std::move(name)), read_(std::move(read)) {}

  void fetch(const std::string& file, FetchReply reply) const override {
    std::optional<Bytes> bytes = read_(file);
    bytes ? reply.found(std::move(*bytes)) : reply.absent();
  }
  [[nodiscard]] std::string name() const override { return name_; }

 private:
  std::string name_;
  ReadSourceFile read_;
};

std::string path_in_utf8(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

void require_part(const std::string& whole, uint64_t whole_size, std::string_view part,
                  uint64_t offset, uint64_t size) {
  if (offset > whole_size || size > whole_size - offset) {
    fail("{}: has {} bytes, so {} cannot be the {} from offset {}.", whole, whole_size, part, size,
         offset);
  }
}

}  // namespace

std::shared_ptr<const TileSource> ready_source(std::string name, ReadSourceFile read) {
  return std::make_shared<ReadySource>(std::move(name), std::move(read));
}

std::shared_ptr<const TileSource> folder_source(const std::filesystem::path& folder) {
  return ready_source(
      path_in_utf8(folder),
      [root = std::filesystem::absolute(folder)](const std::string& file) -> std::optional<Bytes> {
        std::error_code error;
        if (!std::filesystem::exists(root / file, error) && !error) return std::nullopt;
        return read_file(root / file, max_tile_bytes);
      });
}

std::shared_ptr<const TileSource> memory_source(std::map<std::string, std::vector<uint8_t>> files,
                                                std::string name) {
  return ready_source(std::move(name), [files = std::move(files)](const std::string& file) {
    const auto found = files.find(file);
    return found == files.end() ? std::nullopt : std::optional(found->second);
  });
}

std::shared_ptr<const TileSource> pack_source(FileBytes pack,
                                              std::map<std::string, PackEntry> entries) {
  if (!pack.read) fail("{}: has no function to read it with.", pack.name);
  for (const auto& [file, entry] : entries)
    require_part(pack.name, pack.size, file, entry.offset, entry.size);
  return ready_source(std::move(pack.name),
                      [read = std::move(pack.read), entries = std::move(entries)](
                          const std::string& file) -> std::optional<Bytes> {
                        const auto found = entries.find(file);
                        if (found == entries.end()) return std::nullopt;
                        const auto [offset, size] = found->second;
                        if (size > max_tile_bytes)
                          fail("it has {} bytes, and the limit is {}", size, max_tile_bytes);
                        Bytes bytes(size);
                        if (size > 0) read(offset, bytes);
                        return bytes;
                      });
}

FileBytes file_bytes(const std::filesystem::path& path, uint64_t offset,
                     std::optional<uint64_t> size) {
  struct OpenFile {
    std::mutex mutex;
    std::ifstream stream;
  };
  const std::string name = path_in_utf8(path);
  std::error_code error;
  const uint64_t whole = std::filesystem::file_size(path, error);
  if (error) fail("{}: cannot be read: {}.", name, error.message());
  if (!size) size = whole - std::min(offset, whole);
  require_part(name, whole, "a part of it", offset, *size);
  const auto file = std::make_shared<OpenFile>();
  file->stream.open(path, std::ios::binary);
  if (!file->stream) fail("{}: cannot be read: {}.", name, std::generic_category().message(errno));
  return {name, *size, [file, name, offset](uint64_t from, std::span<uint8_t> into) {
            const std::scoped_lock lock(file->mutex);
            file->stream.clear();
            file->stream.seekg(static_cast<std::streamoff>(offset + from));
            if (!file->stream.read(reinterpret_cast<char*>(into.data()), std::ssize(into)))
              fail("{}: {} bytes at offset {} cannot be read.", name, into.size(), offset + from);
          }};
}

FileBytes memory_bytes(std::vector<uint8_t> bytes, std::string name) {
  const auto held = std::make_shared<const Bytes>(std::move(bytes));
  const auto read = [held, name](uint64_t from, std::span<uint8_t> into) {
    require_part(name, held->size(), "a part of it", from, into.size());
    std::copy_n(held->data() + from, into.size(), into.data());
  };
  return {std::move(name), held->size(), read};
}

}  // namespace talus
