#include "sources/heightmap/heightmap.h"

#include <cpl_vsi.h>

#include <filesystem>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap_file.h"

namespace talus {
namespace {

/// GDAL reads the RAW files that an ENVI or ESRI header describes.
bool has_gis_header(std::filesystem::path path) {
  return SourceBytes::exists(path.string() + ".hdr") ||
         SourceBytes::exists(path.replace_extension(".hdr").string());
}

}  // namespace

std::unique_ptr<RasterFile> open_heightmap(const SourceFile& file, const SourceOptions& options,
                                           Summary& summary) {
  const GdalSession session;
  const std::filesystem::path path = file.path;
  if (VSIStatBufL status{}; VSIStatL(path.c_str(), &status) == 0 && VSI_ISDIR(status.st_mode)) {
    return open_rgb_tiles(file.path, options, summary);
  }
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".exr") return open_exr_heightmap(file.path, options, summary);
  if (extension == ".raw" || extension == ".r8" || extension == ".r16" || extension == ".r32") {
    return has_gis_header(path) ? nullptr : open_raw_heightmap(file.path, options, summary);
  }
  return options.heightmap.rgb_encoding ? open_rgb_image(file.path, options, summary) : nullptr;
}

}  // namespace talus
