#pragma once

#include <memory>
#include <span>

#include "formats/layer_json.h"
#include "store/tile_store.h"
#include "talus/runtime/tile_source.h"

/// Cesium folders as their clients see them, with none of talus's own records.
namespace talus {

/// Reads a layer.json, gzipped or not. Throws an Error that starts with `name` unless the runtime
/// can read its tiles.
[[nodiscard]] LayerJson readable_layer_json(ByteView bytes, const std::string& name);

/// Turns the files' row numbers into ours, and back.
[[nodiscard]] TileKey with_scheme(const LayerJson& layer, TileKey key);

/// The table of a folder with this sorted index.
[[nodiscard]] TerrainTable cesium_table(const LayerJson& layer, std::span<const TileEntry> index,
                                        uint64_t digest);

/// A folder that cannot be listed, or read whole. Only its coarsest tiles are read here, and the
/// heights in the others' entries are wide estimates from those.
[[nodiscard]] std::shared_ptr<const TileStore> open_cesium_source(
    std::shared_ptr<const TileSource> source, ByteView layer_json);

}  // namespace talus
