#include "talus/core/tile_key.h"

#include <fmt/core.h>

namespace talus {

std::string to_string(TileKey key) { return fmt::format("{}/{}/{}", key.level, key.x, key.y); }

}  // namespace talus
