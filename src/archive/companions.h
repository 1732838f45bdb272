#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "archive/manifest.h"

namespace talus {

/// Lists the side files that other programs have left beside an output file and that are valid only
/// for its present contents. Left beside a new version, they would damage or misdescribe it.
[[nodiscard]] std::vector<std::string> companions_of(const OutputPlace& place);

/// Whether `file` is only GDAL's note of a raster's statistics, which a GIS writes unasked and
/// works out again.
[[nodiscard]] bool holds_only_statistics(const std::filesystem::path& file);

}  // namespace talus
