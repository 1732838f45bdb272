#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "talus/cook/cook_options.h"
#include "talus/core/summary.h"

namespace talus {

/// Cooks rasters and meshes (files, folders or URLs) into triangle tiles within an error bound.
///
/// An `output` ending in ".talus" is an archive; anything else is a folder of Cesium terrain, or
/// of 3D Tiles in the local frame. Only what has changed since the last run is redone, and the
/// earlier output stays whole until the new one is complete.
///
/// Throws Error for bad input or a bound that cannot be held.
Summary cook(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const CookOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
