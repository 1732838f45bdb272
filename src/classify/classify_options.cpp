#include "talus/classify/classify_options.h"

#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, ClassifyOptions& options) {
  table.add("source-crs", options.crs, "CRS", "The CRS of clouds that declare none",
            {.means = Meaning::crs});
  table.add("unit", options.unit, "METRES",
            "The length of one unit of a cloud with no CRS (default: 1)", {.range = {{1e-9, 1e6}}});
  table.add("z-scale", options.z_scale, "F", "Multiply heights by this, for the filter alone");
  table.choice<CloudFormat>("format", options.format,
                            {{"las", CloudFormat::las}, {"laz", CloudFormat::laz}},
                            "The format of the files in a folder (default: each one's own)");
}

}  // namespace talus
