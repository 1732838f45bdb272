#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "talus/formats/terrain_table.h"

/// A terrain as plain files for the runtime, as docs/reference/runtime-files.md describes them.
/// Decoders throw an Error that gives the cause but no file name.
namespace talus {

inline constexpr std::string_view runtime_table_name = "terrain.bin";
/// As in "height/index.bin" and "height/3/1/2.bin".
[[nodiscard]] std::string runtime_index_name(Layer layer);
[[nodiscard]] std::string runtime_tile_name(Layer layer, TileKey key);

struct RuntimeIndex {
  /// The LayerInfo::digest of the table that it belongs to.
  uint64_t digest = 0;
  /// Set if tiles are as in a Cesium folder, gzipped or plain. Otherwise each is a zstd frame.
  bool from_folder = false;
  /// Sorted by key.
  std::vector<TileEntry> entries;
  /// For each entry, the hash of its file.
  std::vector<uint64_t> checksums;
};

/// Whether the bytes start as a table does. They may still be damaged.
[[nodiscard]] bool looks_like_runtime_table(ByteView bytes);
[[nodiscard]] Bytes encode_runtime_table(const TerrainTable& table);
[[nodiscard]] TerrainTable decode_runtime_table(ByteView bytes);

[[nodiscard]] Bytes encode_runtime_index(const RuntimeIndex& index);
[[nodiscard]] RuntimeIndex decode_runtime_index(ByteView bytes);

}  // namespace talus
