#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "archive/manifest.h"

namespace talus {

/// The files that other programs have left beside an output file, and that fit only its present
/// bytes. Left beside a new one, they would damage it or misreport it.
[[nodiscard]] std::vector<std::string> companions_of(const OutputPlace& place);

/// Whether `file` is only GDAL's note of a raster's statistics, which a GIS writes unasked and
/// works out again.
[[nodiscard]] bool holds_only_statistics(const std::filesystem::path& file);

}  // namespace talus
