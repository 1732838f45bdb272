#pragma once

#include <optional>
#include <string>

#include "talus/core/option_fields.h"
#include "talus/core/run_options.h"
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
void add_fields(OptionTable& table, BakeOptions& options);

}  // namespace talus
