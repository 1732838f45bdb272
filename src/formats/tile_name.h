#pragma once

#include <optional>
#include <string_view>

#include "talus/core/tile_key.h"

namespace talus {

/// The key in a name that is exactly `to_string(key)` and then `suffix`, as in "7/41/18.terrain".
[[nodiscard]] std::optional<TileKey> parse_tile_name(std::string_view name,
                                                     std::string_view suffix);

}  // namespace talus
