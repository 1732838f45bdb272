#include "sources/heightmap/heightmap.h"

#include <filesystem>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"
#include "sources/heightmap/heightmap_file.h"

namespace talus {
namespace {

/// The stored value of white, from the bit depth in the PNG's first chunk.
double white_of_png(const std::string& path) {
  constexpr uint64_t bit_depth_offset = 24;
  return (1 << std::min<int>(SourceBytes(path).read(bit_depth_offset, 1)[0], 16)) - 1;
}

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
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    return open_rgb_tiles(file.path, options, summary);
  }
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".exr") return open_exr_heightmap(file.path, options, summary);
  if (extension == ".raw" || extension == ".r8" || extension == ".r16" || extension == ".r32") {
    return has_gis_header(path) ? nullptr : open_raw_heightmap(file.path, options, summary);
  }
  if (options.heightmap.rgb_encoding) {
    if (auto image = open_rgb_image(file.path, options, summary)) return image;
  }
  if (extension == ".png" && options.heightmap.black_white) {
    return open_raster(file, with_white_at(white_of_png(file.path), options), summary);
  }
  return nullptr;
}

}  // namespace talus
