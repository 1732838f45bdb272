#include "sources/raster_set/raster_set.h"

#include <glm/geometric.hpp>

#include "sources/source_settings.h"

namespace talus {

std::vector<OpenedRaster> open_raster_set(std::span<const SourceFile> files,
                                          const SourceOptions& options, Summary& summary) {
  const InputLog lists_each_folder_once;
  std::vector<OpenedRaster> rasters;
  for (const SourceFile& source : files) {
    if (source.kind != SourceKind::raster) continue;
    const SourceOptions own = options_of(source, options);
    const InputLog opening;
    const std::shared_ptr<const RasterFile> file = open_raster(source, own, summary);
    rasters.push_back({&source, file,
                       std::make_shared<RasterFingerprint>(opening.inputs(), file->parts()),
                       own.priority == Priority::order});
  }
  lay_out_tiles(rasters, summary);
  require_no_rivals(rasters);
  return rasters;
}

bool lies_at_origin(const PixelGrid& grid) { return glm::length(grid.to_pixel({0, 0})) < 1e-6; }

}  // namespace talus
