#include "formats/instance_tile.h"
#include "formats/splat_tile.h"
#include "talus/core/error.h"

// The first byte chooses the decoder.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const talus::ByteView bytes(data + 1, size - 1);
  try {
    if (data[0] % 4 == 0) (void)talus::decode_splat_tile(bytes);
    if (data[0] % 4 == 1) (void)talus::decode_instance_tile(bytes, 300);
    if (data[0] % 4 == 2) (void)talus::decode_splat_details(talus::text_of(bytes));
    if (data[0] % 4 == 3) (void)talus::decode_instance_details(talus::text_of(bytes));
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
