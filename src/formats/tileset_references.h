#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"

namespace talus {

/// The relative paths that one file of a 3D Tiles tileset refers to: a tileset, a subtree, or a
/// tile of any kind, gzipped or not. A damaged one has none, or gives an Error if it does not
/// unpack.
[[nodiscard]] std::vector<std::string> tileset_references(ByteView file);

/// Implicit tiling names its files as in "content/{level}/{x}/{y}.glb".
[[nodiscard]] bool is_tile_template(std::string_view path);
[[nodiscard]] bool fits_tile_template(std::string_view name, std::string_view pattern);

}  // namespace talus
