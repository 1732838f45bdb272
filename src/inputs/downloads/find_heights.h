#pragma once

#include <span>
#include <string>
#include <vector>

#include "talus/core/summary.h"

namespace talus {

/// A raster or mesh that was found in a folder or an archive.
struct DownloadFile {
  /// As GDAL takes it.
  std::string path;
  /// Its path from the top of the download, as in "/DEM/N46_DEM.tif".
  std::string trail;
  bool is_mesh = false;
  /// Set for a folder of z/x/y images.
  bool is_pyramid = false;
};

/// The places in `files` of those that are ground, in order. The masks, previews, surface models
/// and working files beside them are left out, and named in notes that start with `download`.
/// Nothing is left out unless other ground remains.
[[nodiscard]] std::vector<size_t> find_heights(const std::string& download,
                                               std::span<const DownloadFile> files,
                                               Summary& summary);

}  // namespace talus
