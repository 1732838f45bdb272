#include "store/tile_store.h"

#include "core/fail.h"
#include "formats/quantized_mesh.h"

namespace talus {

MeshTile TileStore::read_mesh(TileKey key) const {
  const std::optional<Bytes> bytes = read(Layer::mesh, key);
  try {
    if (!bytes) fail("it is missing");
    return decode_mesh_tile(*bytes);
  } catch (const Error& error) {
    fail("{}: tile {}: {}. The terrain is damaged; cook it again from its sources.", name_,
         to_string(key), error.what());
  }
}

}  // namespace talus
