#include "sources/heightmap/heightmap.h"

namespace talus {

std::unique_ptr<RasterFile> open_heightmap(const SourceFile& /*file*/,
                                           const SourceOptions& /*options*/, Summary& /*summary*/) {
  return nullptr;
}

}  // namespace talus
