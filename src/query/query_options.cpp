#include "talus/query/query_options.h"

#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, QueryOptions& options) {
  table.add("crs", options.crs, "CRS",
            "The CRS of the points (default: WGS 84 for lon,lat, else the terrain's own)",
            {.means = Meaning::crs});
  table.add("normal", options.normal, "", "Add the smooth normal: x east, y north, z up");
  table.add("sharp-normal", options.sharp_normal, "", "Add the triangle's own normal instead");
  table.add("material", options.material, "", "Add the material, or the strongest painted layer");
  table.choice<Layer>("surface", options.surface,
                      {{"height", Layer::height}, {"mesh", Layer::mesh}},
                      "Which to ask, of an archive with both (default: height)");
  table.add("encoding", options.encoding, "NAME", "The encoding of the table (default: UTF-8)");
}

}  // namespace talus
