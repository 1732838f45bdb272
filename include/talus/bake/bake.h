#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/sources/source_options.h"

namespace talus {

struct BakeOptions {
  /// Metres between samples. By default a raster in ground metres keeps its own samples, and other
  /// sources get about their own resolution.
  std::optional<double> spacing;
  /// The heightfield's CRS, in metres. By default the sources' own, or a metric one near the data.
  std::string crs;
  /// Heights are multiples of this many metres: by default 0.01, or 0.001 at a spacing under 1 m.
  std::optional<double> height_step;
  /// Marks the samples where no source has ground as holes. They are filled either way.
  bool keep_holes = false;
  Shard shard;
  SourceOptions source;
};

/// Bakes rasters and meshes (files, folders or URLs) into the height and normal layers of the
/// archive `output`, whose name must end in ".talus".
///
/// Only what has changed since the last run is redone, and the earlier output stays whole until
/// the new one is complete. Throws Error for bad input.
Summary bake(const std::vector<std::string>& sources, const std::filesystem::path& output,
             const BakeOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
