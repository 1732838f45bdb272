#pragma once

#include "sources/text_grid/grid_dataset.h"

/// The DEMs in the Fundamental Geospatial Data of Japan's GSI, which are JPGIS (GML) coverages.
namespace talus {

[[nodiscard]] bool is_jpgis_dem(const TextHead& head);

/// Reads only what comes before the heights. Throws an Error that names the file and the element.
[[nodiscard]] TextGrid open_jpgis_dem(const GridSource& file, const TextHead& head);

}  // namespace talus
