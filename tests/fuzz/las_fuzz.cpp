#include <cpl_vsi.h>

#include "sources/las/las_file.h"
#include "talus/core/error.h"

/// LAS, LAZ and COPC, with their CRS records.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace talus;
  const std::string path = "/vsimem/fuzz.laz";
  VSILFILE* cloud = VSIFOpenL(path.c_str(), "wb");
  if (size > 0) VSIFWriteL(data, 1, size, cloud);
  VSIFCloseL(cloud);
  try {
    Summary summary;
    const LasFile file(path, summary);
    // A few kilobytes can hold millions of points that are alike.
    int visits_left = 16;
    for (const LasPart& part : file.parts()) {
      if (visits_left > 0) file.read(part, [&](std::span<LasPoint>) { return --visits_left > 0; });
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is the right answer
  }
  return 0;
}
