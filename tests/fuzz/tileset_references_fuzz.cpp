#include <tuple>

#include "formats/tileset_references.h"
#include "talus/core/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    std::ignore = talus::tileset_references({data, size});
  } catch (const talus::Error&) {
    return 0;
  }
  return 0;
}
