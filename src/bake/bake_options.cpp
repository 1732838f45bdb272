#include "talus/bake/bake_options.h"

#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, BakeOptions& options) {
  table.section("Options", "bake");
  table.add("spacing", options.spacing, "METRES",
            "The distance between samples (default: the source's)",
            {.range = {{0.001, 1e8}}, .tiles = Tiles::through_plan});
  table.add("crs", options.crs, "CRS",
            "The heightfield's CRS (default: the source's, in ground metres)",
            {.means = Meaning::crs, .tiles = Tiles::through_plan});
  table.add("height-step", options.height_step, "METRES",
            "What heights are rounded to (default: 0.01 or finer)",
            {.range = length_range, .tiles = Tiles::through_plan});
  table.add("keep-holes", options.keep_holes, "", "Mark where the sources have no ground");
  table.add("shard", options.shard, "I/N", "Do one of N shares of the work, for `talus merge`",
            {.tiles = Tiles::unaffected, .in_recipes = false});
  add_fields(table, options.source);
}

}  // namespace talus
