#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>

#include "sources/catalogue.h"
#include "talus/core/box.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/sources/source_options.h"

/// The parts of `info`.
namespace talus {

class TileStore;

/// Tells what is at `path`, and describes it with one of the functions below.
[[nodiscard]] Summary describe_path(const std::string& path, const SourceOptions& options,
                                    const RunOptions& run);

[[nodiscard]] Summary describe_terrain(const TileStore& store);
[[nodiscard]] Summary describe_tile(const std::filesystem::path& path);
/// `path` is a tileset.json.
[[nodiscard]] Summary describe_tileset(const std::filesystem::path& path);
[[nodiscard]] Summary describe_sources(const std::string& path, const SourceOptions& options,
                                       const RunOptions& run);
/// The part of that for point clouds. Notes and warnings go to `remarks`.
void describe_clouds(std::span<const SourceFile> sources, const SourceOptions& options,
                     const RunOptions& run, Summary& summary, Summary& remarks);

[[nodiscard]] std::string joined_formats(const std::set<std::string>& formats);

/// Sets "crs", and "extent" as --bounds takes it. With a projected CRS, also that in degrees.
void describe_place(const std::string& crs, const Box2& extent, Summary& summary);

}  // namespace talus
