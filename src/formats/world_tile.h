#pragma once

#include <span>

#include "core/bytes.h"
#include "talus/formats/world_tile.h"

/// The tiles of Layer::world. docs/reference/formats.md describes the bytes.
namespace talus {

[[nodiscard]] Bytes encode_world_tile(const WorldTile& tile);
/// `materials` is how many the layer lists. Throws an Error that gives the cause but no file name.
[[nodiscard]] WorldTile decode_world_tile(ByteView bytes, size_t materials);

/// For LayerInfo::details.
[[nodiscard]] std::string encode_world_details(std::span<const WorldMaterial> materials);
[[nodiscard]] std::vector<WorldMaterial> decode_world_details(std::string_view details);

}  // namespace talus
