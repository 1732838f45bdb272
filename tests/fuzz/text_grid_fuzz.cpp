#include <cpl_vsi.h>

#include "sources/raster/raster_file.h"
#include "sources/text_grid/text_grid.h"
#include "talus/core/error.h"

/// A .txt file may hold a grid of any of the text formats.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace talus;
  const std::string path = "/vsimem/fuzz.txt";
  VSILFILE* text = VSIFOpenL(path.c_str(), "wb");
  if (size > 0) VSIFWriteL(data, 1, size, text);
  VSIFCloseL(text);
  static_cast<void>(text_content(path));
  try {
    Summary summary;
    // Any other format is GDAL's to parse.
    if (!text_grid_at(path, {}, summary)) return 0;
    const auto file = open_raster({path}, {}, summary);
    static_cast<void>(file->read({0, 0, file->grid().width, file->grid().height}));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): refusing is the right answer
  }
  return 0;
}
