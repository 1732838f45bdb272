#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "talus/core/summary.h"

namespace talus {

/// What the start of a file gives cause to doubt.
enum class Doubt : uint8_t {
  none,
  /// It is a table on a grid, whose header does not call its values heights.
  unnamed_values,
  /// It holds scattered points or lines.
  no_surface,
};

/// A raster or mesh that was found in a folder or an archive.
struct DownloadFile {
  /// As GDAL takes it.
  std::string path;
  /// Its path from the top of the download, as in "/DEM/N46_DEM.tif".
  std::string trail;
  bool is_mesh = false;
  Doubt doubt = Doubt::none;
  /// Set for a folder of z/x/y images.
  bool is_pyramid = false;
  /// Set, as well as `is_mesh`, for a point cloud.
  bool is_cloud = false;
};

/// The places in `files` of those that are ground, in order. The masks, previews, surface models
/// and working files beside them are left out, and named in notes that start with `download`.
/// Nothing is left out unless other ground remains.
[[nodiscard]] std::vector<size_t> find_heights(const std::string& download,
                                               std::span<const DownloadFile> files,
                                               Summary& summary);

}  // namespace talus
