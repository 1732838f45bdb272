#pragma once

#include "core/fail.h"
#include "store/tile_store.h"

namespace talus {

/// Reads a tile and returns `decode(bytes)`. Any Error names the terrain and the tile.
template <class Decode>
auto read_tile(const TileStore& store, Layer layer, TileKey key, const Decode& decode) {
  const std::optional<Bytes> bytes = store.read(layer, key);
  try {
    if (!bytes) fail("it is missing");
    return decode(*bytes);
  } catch (const Error& error) {
    fail("{}: {} tile {}: {}. The archive is damaged; make it again from its sources.",
         store.name(), to_string(layer), to_string(key), error.what());
  }
}

}  // namespace talus
