#pragma once

#include <optional>
#include <string>

#include "sources/raster/void_markers.h"

class GDALDataset;

namespace talus {

/// The length of a unit, from its name as files spell it.
[[nodiscard]] std::optional<double> metres_per(const std::string& unit_name);

/// How the first band's stored values become metres upwards, by its scale, its unit, and what it or
/// `crs` says of which way is up. Nothing if the file declares none of these.
[[nodiscard]] std::optional<HeightScale> declared_scale(GDALDataset& dataset,
                                                        const std::string& crs,
                                                        const std::string& path,
                                                        const SourceOptions& options,
                                                        Summary& summary);

/// The name under which GDAL opens the heights of a file that holds several grids. Throws an Error
/// that lists the grids if none is clearly that.
[[nodiscard]] std::string grid_of_heights(GDALDataset& dataset, const std::string& path,
                                          Summary& summary);

}  // namespace talus
