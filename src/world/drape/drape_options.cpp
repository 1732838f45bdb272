#include "talus/bake/drape.h"

#include <cmath>
#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, DrapeOptions& options) {
  // A recipe says these in its selection of features, as it does for paint.
  constexpr OptionTraits selection{.in_recipes = false};
  table.section("Options", "drape");
  table.add("tolerance", options.tolerance, "METRES", "How far a line may leave the ground",
            {.range = {{0, INFINITY}}});
  table.add("lift", options.lift, "METRES", "Add this to every height");
  table.add("span", options.span, "", "Run bridges and tunnels straight between their ends");
  table.add("width", options.width, "METRES",
            "The width of every ribbon (default: from the attributes)",
            {.range = length_range, .in_recipes = false});
  table.add("width-from", options.width_from, "ATTRIBUTE",
            "Take a line's width from this, before --width");
  table.add("widths", options.widths, "VALUE=METRES,...",
            "The width for each value of that attribute", {.range = distance_range});
  table.add("outlines", options.outlines, "", "Write areas as closed lines, not as surfaces");
  table.add("shard", options.shard, "I/N", "Drape only one of N shares of the features",
            {.tiles = Tiles::unaffected, .in_recipes = false});
  table.choice<DrawingUnit>("dxf-unit", options.dxf_unit,
                            {{"m", DrawingUnit::metre},
                             {"ft", DrawingUnit::foot},
                             {"us-ft", DrawingUnit::us_survey_foot}},
                            "The unit of a DXF file: metres, feet or US survey feet");
  table.section("Features");
  table.add("layer", options.layers, "NAME", "A layer to read (default: all)", selection);
  table.add("where", options.where, "FILTER", R"(Only these features, as in "highway = 'primary'")",
            selection);
  table.add("source-crs", options.source_crs, "CRS",
            "The vector's CRS, in place of any that it declares",
            {.means = Meaning::crs, .in_recipes = false});
  table.add("encoding", options.encoding, "NAME",
            "The encoding of the vector's text (default: as declared, or else UTF-8)", selection);
}

}  // namespace talus
