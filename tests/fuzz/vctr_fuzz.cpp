#include <cstring>

#include "formats/vctr/polygon_tree.h"
#include "formats/vctr/vctr.h"
#include "talus/core/error.h"
#include "talus/runtime/polygons.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  talus::Bytes bytes(data, data + size);
  try {
    if (!talus::is_vctr(bytes)) {
      std::ignore = talus::decode_polygon_tileset(talus::text_of(bytes));
      return 0;
    }
    // A true length lets changes of size reach the rest of the decoder.
    const auto length = static_cast<uint32_t>(size);
    if (size >= 12) std::memcpy(&bytes[8], &length, sizeof length);
    std::ignore = talus::describe_vctr(bytes);
    const talus::VctrTile tile = talus::decode_vctr(bytes);
    std::ignore = talus::extrude(tile.polygons, {.max_sag = 1e6});
    std::ignore = talus::encode_vctr(tile);
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
