#include "mesh_reader.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return talus::testing::fuzz_mesh_reader(talus::read_obj, data, size);
}
