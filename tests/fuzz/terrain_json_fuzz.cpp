#include "core/bytes.h"
#include "formats/layer_json.h"
#include "formats/table_json.h"
#include "talus/core/error.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto attempt = [text = talus::text_of({data, size})](auto decode) {
    try {
      static_cast<void>(decode(text));
    } catch (const talus::Error&) {  // NOLINT(bugprone-empty-catch): refusing is the right answer
    }
  };
  attempt(talus::decode_table);
  attempt(talus::decode_counts);
  attempt(talus::decode_layer_json);
  attempt(talus::decode_tile_availability);
  return 0;
}
