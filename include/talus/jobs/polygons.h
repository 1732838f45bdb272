#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "talus/cook/polygon_options.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus {

/// Tiles the polygons of vector files or servers. An `output` that ends in ".talus" gets them as
/// its polygon layer; any other is a folder with tileset.json and .vctr files.
///
/// Throws Error for bad input, and Cancelled; either way earlier output is whole.
Summary polygons(const std::vector<std::string>& sources, const std::filesystem::path& output,
                 const PolygonOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
