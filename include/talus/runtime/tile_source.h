#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

/// Where a terrain's bytes come from. `Terrain::open(source)` reads every layer through a source,
/// and `Terrain::store` then opens its splatmaps, instances, world, imagery and polygons.
///
/// A source hands over files by name: those of `talus export --to runtime`, or of a Cesium folder.
/// It need not understand them. talus unpacks them, checks them and limits their size.
///
/// Streams and TileLoaders never wait for a source's later answer. Every other call that needs a
/// file does: opening a terrain or a layer, queries, edits and reading a tile.
namespace talus {

namespace detail {
class Fetch;
}

/// The way back for one fetch. Answer once, now or later, from any thread, even after the terrain
/// has gone. Copies stand for the same fetch, and only the first answer counts. If the last copy
/// is destroyed unanswered, the fetch has failed.
class FetchReply {
 public:
  /// talus makes these.
  explicit FetchReply(const std::shared_ptr<detail::Fetch>& fetch);

  /// The whole file.
  void found(std::vector<uint8_t> bytes) const;
  /// There is no such file.
  void absent() const;
  /// It could not be read this time. `cause` goes into the error, as in "the disc was ejected".
  void failed(std::string cause) const;

  /// False once nobody needs the answer, so that a slow source may drop the work.
  [[nodiscard]] bool wanted() const;

 private:
  struct Sender;
  std::shared_ptr<Sender> sender_;
};

/// Implement `fetch` to read terrains through your own I/O. Members are called from any thread,
/// several at once.
class TileSource {
 public:
  TileSource() = default;
  TileSource(const TileSource&) = delete;
  TileSource& operator=(const TileSource&) = delete;
  virtual ~TileSource() = default;

  /// Asks for a file such as "height/3/1/2.bin". A name is a relative path of ASCII letters, digits
  /// and dots, with "/" between its parts and no "..". Throwing counts as `reply.failed`.
  virtual void fetch(const std::string& file, FetchReply reply) const = 0;

  /// Called about once a millisecond by each thread that waits for an answer. If answers come only
  /// when one thread pumps your I/O, pump it here when called on that thread. Otherwise a query on
  /// that thread would wait for ever.
  virtual void while_waiting() const {}

  /// What messages call the terrain.
  [[nodiscard]] virtual std::string name() const { return "the tile source"; }
};

/// The files under a folder.
[[nodiscard]] std::shared_ptr<const TileSource> folder_source(const std::filesystem::path& folder);

/// Files in memory, by name.
[[nodiscard]] std::shared_ptr<const TileSource> memory_source(
    std::map<std::string, std::vector<uint8_t>> files, std::string name = "the terrain in memory");

/// One large file that can be read at any offset, wherever it is.
struct FileBytes {
  /// For messages.
  std::string name;
  uint64_t size = 0;
  /// Fills `into` from `offset` before it returns, or throws. talus stays within `size`, and may
  /// call from several threads at once.
  std::function<void(uint64_t offset, std::span<uint8_t> into)> read;
};

/// A file on disk, or `size` bytes of it from `offset`. Throws Error if it has no such part.
[[nodiscard]] FileBytes file_bytes(const std::filesystem::path& path, uint64_t offset = 0,
                                   std::optional<uint64_t> size = std::nullopt);
[[nodiscard]] FileBytes memory_bytes(std::vector<uint8_t> bytes,
                                     std::string name = "the terrain in memory");

/// Where a file lies in a pack.
struct PackEntry {
  uint64_t offset = 0;
  uint64_t size = 0;
};

/// Files that lie uncompressed in a pack of any format. `entries` come from the pack's own table of
/// contents. Throws Error if one reaches past the pack's end.
[[nodiscard]] std::shared_ptr<const TileSource> pack_source(
    FileBytes pack, std::map<std::string, PackEntry> entries);

/// A .talus archive: on disk, in memory, inside a pack or on a web server. It answers before
/// `fetch` returns. Throws Error if the bytes are no finished archive.
///
/// This alone needs SQLite, so it is in talus::runtime and not in talus::runtime_core.
[[nodiscard]] std::shared_ptr<const TileSource> archive_source(FileBytes archive);

}  // namespace talus
