#pragma once

#include "core/bytes.h"
#include "formats/mesh_tile.h"

namespace talus {

/// The tile's bytes, with an extension for each optional part that it has.
/// Throws Error unless its vertices are in the order that order_vertices gives.
[[nodiscard]] Bytes encode_mesh_tile(const MeshTile& tile);

/// Reads a tile that is not gzipped, skipping unknown extensions. Throws an Error that gives the
/// cause but no file name. Never allocates more than a small multiple of the input's size.
[[nodiscard]] MeshTile decode_mesh_tile(ByteView bytes);

}  // namespace talus
