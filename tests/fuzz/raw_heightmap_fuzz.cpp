#include <cpl_vsi.h>

#include "sources/heightmap/heightmap_file.h"
#include "talus/core/error.h"

namespace {

void put_in_memory(const char* name, talus::ByteView bytes) {
  VSILFILE* file = VSIFOpenL(name, "wb");
  if (!bytes.empty()) VSIFWriteL(bytes.data(), 1, bytes.size(), file);
  VSIFCloseL(file);
}

}  // namespace

/// The input's first line is the JSON side file, and the rest are the samples.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace talus;
  const ByteView bytes(data, size);
  const size_t split = std::min(text_of(bytes).find('\n'), size);
  put_in_memory("/vsimem/fuzz.json", bytes.first(split));
  put_in_memory("/vsimem/fuzz.raw", bytes.subspan(split));
  try {
    Summary summary;
    const auto file = open_raw_heightmap("/vsimem/fuzz.raw", {}, summary);
    static_cast<void>(file->read({0, 0, file->grid().width, file->grid().height}));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is the right answer
  }
  return 0;
}
