#include "formats/tile_name.h"

#include <charconv>

namespace talus {

std::optional<TileKey> parse_tile_name(std::string_view name, std::string_view suffix) {
  if (!name.ends_with(suffix)) return std::nullopt;
  name.remove_suffix(suffix.size());
  TileKey key;
  const char* next = name.data();
  const char* end = next + name.size();
  for (int* number : {&key.level, &key.x, &key.y}) {
    next = std::from_chars(next, end, *number).ptr;
    if (next != end) ++next;
  }
  // The globe has two roots.
  const bool in_range = key.level >= 0 && key.level <= TileKey::max_level && key.x >= 0 &&
                        key.y >= 0 && key.x < (2 << key.level) && key.y < (1 << key.level);
  if (!in_range || to_string(key) != name) return std::nullopt;
  return key;
}

}  // namespace talus
