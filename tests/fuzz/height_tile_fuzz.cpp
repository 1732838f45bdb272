#include "formats/normal_tile.h"
#include "talus/core/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace talus;
  static const HeightTile flat{.codes = {height_tile_samples, height_tile_samples}};
  const ByteView bytes(data, size);
  const auto attempt = [](const auto& decode) {
    try {
      static_cast<void>(decode());
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is the right answer
    }
  };
  attempt([&] { return encode_height_tile(decode_height_tile(bytes)); });
  attempt([&] { return decode_normal_tile(bytes, flat, {}); });
  attempt([&] { return decode_heightfield_layout(text_of(bytes)).root(); });
  return 0;
}
