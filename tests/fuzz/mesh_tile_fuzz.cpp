#include "formats/gzip.h"
#include "formats/quantized_mesh.h"
#include "talus/core/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  const talus::ByteView bytes(data, size);
  const talus::MeshTile tile = talus::is_gzip(bytes)
                                   ? talus::decode_mesh_tile(talus::gunzip(bytes, 1 << 20))
                                   : talus::decode_mesh_tile(bytes);
  return talus::vertex_positions(tile, {{0, 0}, {1, 1}}).empty() ? -1 : 0;
} catch (const talus::Error&) {
  return 0;
}
