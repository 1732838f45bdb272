#pragma once

#include <memory>
#include <span>
#include <vector>

#include "sources/raster/raster_file.h"
#include "sources/raster/raster_fingerprint.h"

namespace talus {

struct OpenedRaster {
  const SourceFile* source = nullptr;
  std::shared_ptr<const RasterFile> file;
  std::shared_ptr<const RasterFingerprint> fingerprint;
  /// Whether the user has said how it ranks among others.
  bool is_ranked = false;
};

/// Opens the rasters among `files`, in order, each with its own settings over `options`, and
/// settles what they are to each other.
[[nodiscard]] std::vector<OpenedRaster> open_raster_set(std::span<const SourceFile> files,
                                                        const SourceOptions& options,
                                                        Summary& summary);

/// Whether the grid lies where a heightmap with no place of its own is put.
[[nodiscard]] bool lies_at_origin(const PixelGrid& grid);

/// Moves the numbered tiles of a heightmap side by side.
void lay_out_tiles(std::span<OpenedRaster> rasters, Summary& summary);

/// Throws an Error that lists the files if one folder holds different heights for the same grid.
void require_no_rivals(std::span<const OpenedRaster> rasters);

}  // namespace talus
