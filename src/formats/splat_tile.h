#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "talus/formats/paint_tiles.h"
#include "talus/formats/terrain_table.h"

/// The splat layer has a tile for every tile of the height layer, at every level, under the same
/// key. docs/reference/formats.md gives the bytes.
namespace talus {

/// The weights must sum to 255 at every sample.
[[nodiscard]] Bytes encode_splat_tile(const SplatTile& tile);
/// Throws Error if the bytes are damaged.
[[nodiscard]] SplatTile decode_splat_tile(ByteView bytes);

/// LayerInfo::details of the splat layer: each layer's name, colour and texture, in weight order.
[[nodiscard]] std::string encode_splat_details(std::span<const Material> layers);
/// Throws Error if the text is damaged.
[[nodiscard]] std::vector<Material> decode_splat_details(std::string_view details);

/// The built-in layer that may be drawn in place of this one where there is no room for both. Empty
/// for most.
[[nodiscard]] inline std::string_view stand_in_layer(std::string_view name) {
  return name == "track" ? "field" : name == "rail" ? "road" : "";
}

}  // namespace talus
