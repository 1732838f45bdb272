#pragma once

#include <filesystem>
#include <string>

#include "talus/bake/drape.h"

namespace talus {

/// Drapes `vector` on the terrain and writes it, in the terrain's CRS and heights, in the format
/// that `output`'s extension names: .glb for glTF with lines as ribbons, or any GDAL vector format
/// with Z. Throws Error on bad input, and leaves an earlier output whole.
Summary drape(const std::filesystem::path& terrain, const std::string& vector,
              const std::filesystem::path& output, const DrapeOptions& options = {},
              const RunOptions& run = {});

}  // namespace talus
