#include "talus/cook/cook_options.h"

#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, CookOptions& options) {
  table.section("Options", "cook");
  table.add("max-error", options.max_error, "METRES",
            "The bound on the finest tiles' error (default: to suit each source)",
            {.range = error_range, .tiles = Tiles::through_plan});
  table.choice<Frame>(
      "frame", options.frame, {{"globe", Frame::globe}, {"local", Frame::local}},
      "The frame of the tiles (default: globe for a georeferenced raster, else local)",
      {.tiles = Tiles::through_plan});
  table.add("crs", options.crs, "CRS",
            "The CRS of a local terrain (default: the source's, in metres)",
            {.means = Meaning::crs, .tiles = Tiles::through_plan});
  table.add("gzip", options.gzip, "", "Gzip a Cesium folder's tiles", {.tiles = Tiles::unaffected});
  table.add("water", options.water, "VECTOR", "Mark these polygons as water, on the globe",
            {.means = Meaning::source, .tiles = Tiles::through_plan});
  table.add("sea-level", options.sea_level, "METRES",
            "Mark ground at or below this height as water, on the globe", {.range = height_limits});
  table.add("keep-holes", options.keep_holes, "",
            "Leave a raster's voids open, in the local frame");
  table.add("shard", options.shard, "I/N", "Do one of N shares of the work, for `talus merge`",
            {.tiles = Tiles::unaffected, .in_recipes = false});
  table.add("dry-run", options.dry_run, "", "Only estimate the levels, tiles and size",
            {.tiles = Tiles::unaffected, .in_recipes = false});
  add_fields(table, options.source);
}

}  // namespace talus
