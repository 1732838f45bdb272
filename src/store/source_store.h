#pragma once

#include <memory>

#include "store/tile_store.h"
#include "talus/core/error.h"
#include "talus/runtime/tile_source.h"

/// A TileSource as a TileStore.
namespace talus {

/// The runtime's files are there, but their table is damaged, refused or of a later format.
class UnreadableTable : public Error {
 public:
  using Error::Error;
};

/// Reads the runtime's files, or else a Cesium folder. Throws an Error that names the source.
/// `vet` may change or refuse the table of the runtime's files, which can hold any text.
[[nodiscard]] std::shared_ptr<const TileStore> open_source_store(
    std::shared_ptr<const TileSource> source, void (*vet)(TerrainTable&) = nullptr);

/// Inside a load, asks for a tile that it will read later. It does nothing elsewhere, or if there
/// is no such layer, or unless the store reads the runtime's files from a source.
void fetch_ahead(const TileStore& store, Layer layer, TileKey key);

/// Null unless the store reads the runtime's files from a source.
[[nodiscard]] const TileSource* source_of(const TileStore& store);

}  // namespace talus
