#pragma once

#include <string>

#include "sources/raster/raster_file.h"

class GDALDataset;

namespace talus {

/// Where a GDAL raster lies, and in which order it stores the grid's pixels.
struct DeclaredPlace {
  PixelGrid grid;
  /// False if the file does not say, and the grid follows from the options.
  bool is_placed = false;
  bool north_first = false;
  /// The file's rows are the grid's columns.
  bool is_transposed = false;
  /// The order is that of a netCDF file itself, so GDAL must not turn its rows over.
  bool is_netcdf_order = false;
};

/// Throws an Error that names the file if its pixels lie on no regular grid.
[[nodiscard]] DeclaredPlace declared_place(GDALDataset& dataset, const std::string& path,
                                           const SourceOptions& options, Summary& summary);

}  // namespace talus
