#include <tuple>

#include "export/tilesets/plain_glb.h"
#include "talus/core/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    std::ignore = talus::plain_glb({data, data + size});
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
