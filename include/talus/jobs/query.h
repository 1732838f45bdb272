#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/formats/terrain_table.h"

namespace talus {

struct QueryOptions {
  /// The CRS of the positions, east first. Empty for the terrain's own coordinates.
  std::string crs;
  /// Adds `normal_x`, `normal_y` and `normal_z`: the smooth normal, with x east, y north and z up.
  bool normal = false;
  /// Adds the same columns with the triangle's own normal instead.
  bool sharp_normal = false;
  /// Adds `material`: the name of a mesh's material, or of the strongest painted layer.
  bool material = false;
  /// Layer::height or Layer::mesh. The default is the heightfield if there is one.
  std::optional<Layer> surface;
  /// What messages call the table.
  std::string table_name = "standard input";
};

/// Reads a CSV table with the columns `x,y` or `lon,lat`, of any length, and writes its rows with
/// commas and with `height` added, which is empty where there is no ground. Throws Error on bad
/// input, by when some rows may have been written.
Summary query(const std::filesystem::path& terrain, std::istream& points, std::ostream& output,
              const QueryOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
