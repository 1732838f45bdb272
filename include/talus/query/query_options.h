#pragma once

#include <optional>
#include <string>

#include "talus/core/option_fields.h"
#include "talus/formats/terrain_table.h"

namespace talus {

struct QueryOptions {
  /// The CRS of the positions, east first. Empty takes longitude and latitude as degrees on
  /// WGS 84, and x and y as the terrain's own coordinates.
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
  /// The encoding of a table without a byte-order mark. By default UTF-8, as the output always is.
  std::string encoding;
};
void add_fields(OptionTable& table, QueryOptions& options);

}  // namespace talus
