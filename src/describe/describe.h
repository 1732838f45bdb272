#pragma once

#include <filesystem>
#include <string>

#include "talus/core/box.h"
#include "talus/jobs/info.h"

/// The parts of `info`.
namespace talus {

[[nodiscard]] Summary describe_terrain(const std::filesystem::path& path);
[[nodiscard]] Summary describe_tile(const std::filesystem::path& path);
/// `path` is a tileset.json.
[[nodiscard]] Summary describe_tileset(const std::filesystem::path& path);
[[nodiscard]] Summary describe_sources(const std::string& path, const SourceOptions& options,
                                       const RunOptions& run);

/// Sets "crs", and "extent" as --bounds takes it. With a projected CRS, also that in degrees.
void describe_place(const std::string& crs, const Box2& extent, Summary& summary);

}  // namespace talus
