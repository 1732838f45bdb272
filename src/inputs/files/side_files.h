#pragma once

#include <gdal.h>

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "talus/core/summary.h"

/// The small text files that say where a file lies. GDAL silently passes over one that starts with
/// a byte-order mark, as Notepad's do.
namespace talus {

/// The path of a gzipped file as it would be once unpacked, which its side files are named after.
[[nodiscard]] std::filesystem::path unpacked_path(std::string_view path);

/// The CRS in a .prj file or the like, as WKT. Nothing if it holds none.
[[nodiscard]] std::optional<std::string> crs_in_file(const std::string& path);

struct PrjFile {
  /// As WKT.
  std::string crs;
  /// ArcInfo's old files may give positions in seconds of arc.
  double positions_per_unit = 1;
};

/// The .prj file beside `path`. Warns of one that holds no CRS.
[[nodiscard]] std::optional<PrjFile> prj_beside(const std::string& path, Summary& summary);

/// The geotransform of the raster at `path`: its own, or else its world file's. Throws an Error if
/// that is not six numbers.
[[nodiscard]] std::optional<std::array<double, 6>> geo_transform_of(GDALDatasetH raster,
                                                                    const std::string& path);

}  // namespace talus
