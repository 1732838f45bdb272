#pragma once

#include <string>

#include "core/bytes.h"
#include "talus/formats/terrain_table.h"

namespace talus {

/// A tile in the form that is stored.
struct PackedTile {
  Layer layer = Layer::mesh;
  TileEntry entry;
  uint64_t checksum = 0;
  Bytes body;
};

/// How tile bodies are stored: zstd in an archive, and as clients fetch them in a folder.
enum class Packing : uint8_t { zstd, gzip, plain };

[[nodiscard]] PackedTile pack_tile(Packing packing, Layer layer, TileEntry entry, ByteView bytes);

[[nodiscard]] bool is_intact(const PackedTile& tile);

/// Throws an Error that names `terrain` and the tile if it is damaged.
[[nodiscard]] Bytes unpack_tile(const PackedTile& tile, bool from_folder,
                                const std::string& terrain);

/// One zstd frame that carries its own checksum. Empty stays empty.
[[nodiscard]] Bytes pack_summary(ByteView bytes);
/// Throws an Error that names `terrain` if it is damaged.
[[nodiscard]] Bytes unpack_summary(ByteView bytes, const std::string& terrain);

}  // namespace talus
