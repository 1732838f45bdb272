#pragma once

#include "core/bytes.h"
#include "formats/mesh_tile.h"

/// The payload of extension 65, which holds lattice positions as corrections to u, v and h.
namespace talus {

[[nodiscard]] Bytes encode_lattice(const Lattice& lattice, const MeshTile& tile);

/// `tile` must have its u, v and h already.
[[nodiscard]] Lattice decode_lattice(ByteReader& payload, const MeshTile& tile);

}  // namespace talus
