#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.h"
#include "formats/mesh_tile.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// No tile may be larger than this when unpacked.
inline constexpr size_t max_tile_bytes = size_t{1} << 28;

/// A terrain's table and tiles, for reading, wherever they are kept.
///
/// Safe to use from several threads. An open archive never changes, even if its file is replaced.
class TileStore {
 public:
  TileStore(const TileStore&) = delete;
  TileStore& operator=(const TileStore&) = delete;
  virtual ~TileStore() = default;

  /// What messages call it.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Empty unless it is an archive or a folder on disk.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] virtual const TerrainTable& table() const = 0;

  /// Every tile of the layer, sorted by key. An archive reads no body for this. Another program's
  /// folder is read once, and its errors are those that clients assume.
  [[nodiscard]] virtual std::vector<TileEntry> index(Layer layer) const = 0;

  /// The tile, unpacked, or nothing if there is none. Throws an Error that names the terrain and
  /// the tile if its checksum fails.
  [[nodiscard]] virtual std::optional<Bytes> read(Layer layer, TileKey key) const = 0;

  /// Reads and decodes a mesh tile. Throws an Error that names it if it is missing or damaged.
  [[nodiscard]] MeshTile read_mesh(TileKey key) const;

  /// Checks the container itself, not the tiles' bodies, and describes each fault.
  [[nodiscard]] virtual std::vector<std::string> container_faults() const = 0;

  /// Whether a newer terrain has been published at this path since it was opened.
  [[nodiscard]] virtual bool replaced() const = 0;

 protected:
  explicit TileStore(std::filesystem::path path) : name_(path.string()), path_(std::move(path)) {}
  TileStore(std::string name, std::filesystem::path path)
      : name_(std::move(name)), path_(std::move(path)) {}

 private:
  std::string name_;
  std::filesystem::path path_;
};

}  // namespace talus
