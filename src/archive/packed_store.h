#pragma once

#include "store/packing.h"
#include "store/tile_store.h"

namespace talus {

/// A store that can hand over its tiles as it keeps them, so that they are copied without being
/// compressed again.
class PackedStore : public TileStore {
 public:
  /// Whether tiles are packed as in a Cesium folder, and not as in an archive.
  [[nodiscard]] virtual bool is_folder() const = 0;
  /// Unchecked. Nothing if there is no such tile.
  [[nodiscard]] virtual std::optional<PackedTile> packed(Layer layer, TileKey key) const = 0;
  /// Of a tile in the index. Its body is read only where no checksum was recorded.
  [[nodiscard]] virtual uint64_t checksum(Layer layer, TileKey key) const = 0;

  [[nodiscard]] std::optional<Bytes> read(Layer layer, TileKey key) const final {
    const std::optional<PackedTile> tile = packed(layer, key);
    if (!tile) return std::nullopt;
    return unpack_tile(*tile, is_folder(), name());
  }

 protected:
  using TileStore::TileStore;
};

}  // namespace talus
