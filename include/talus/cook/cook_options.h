#pragma once

#include <optional>
#include <string>

#include "talus/core/frame.h"
#include "talus/core/option_fields.h"
#include "talus/core/run_options.h"
#include "talus/sources/source_options.h"

namespace talus {

struct CookOptions {
  /// The bound, in metres, on the distance between the source and the finest tiles as decoded.
  /// By default each source gets one to suit its resolution.
  std::optional<double> max_error;
  /// By default the globe for georeferenced rasters, else local.
  std::optional<Frame> frame;
  /// The CRS of a local terrain. By default the source's own, or a metric one near the data.
  std::string crs;
  /// Gzips the tiles of a Cesium folder. Its server must then send Content-Encoding: gzip.
  bool gzip = false;
  /// On the globe: a vector file whose polygons are marked as water.
  std::string water;
  /// On the globe: ground at or below this height, in the source's datum, is marked as water.
  std::optional<double> sea_level;
  /// Only estimates the levels, tiles and size, and writes nothing.
  bool dry_run = false;
  Shard shard;
  SourceOptions source;
  /// In the local frame: leaves a raster's voids open, where they would be filled.
  bool keep_holes = false;
};
void add_fields(OptionTable& table, CookOptions& options);

}  // namespace talus
