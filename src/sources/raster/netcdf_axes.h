#pragma once

#include <array>
#include <optional>
#include <string>

class GDALDataset;

namespace talus {

/// Where a netCDF variable's axes put its values, in the order that the file stores them.
struct NetcdfAxes {
  /// As GDAL's geotransform, in the axes' units.
  std::array<double, 6> transform{};
  /// The file's rows run north, and its columns east. `transform` is for after they are swapped.
  bool is_transposed = false;
  bool is_in_degrees = false;
  /// Metres for each unit, if the axes are declared as lengths.
  std::optional<double> unit;
};

/// Nothing for another format, or if the axes say no more than GDAL does. Throws an Error for
/// values that lie on no regular grid.
[[nodiscard]] std::optional<NetcdfAxes> netcdf_axes(GDALDataset& dataset, const std::string& path);

}  // namespace talus
