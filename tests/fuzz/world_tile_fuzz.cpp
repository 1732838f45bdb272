#include "formats/world_tile.h"
#include "talus/core/error.h"
#include "vectors/tags/tag_values.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const talus::ByteView bytes(data, size);
  (void)talus::parse_length(talus::text_of(bytes));
  try {
    if (size > 0 && data[0] == '{') (void)talus::decode_world_details(talus::text_of(bytes));
    (void)talus::decode_world_tile(bytes, 20);
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
