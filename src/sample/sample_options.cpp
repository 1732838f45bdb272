#include "talus/sample/sample_options.h"

#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, SampleOptions& options) {
  table.section("Options", "ground");
  table.add("size", options.size, "N", "Pixels along a side of the generated landscape",
            {.range = {{2, 65536}}, .recipe_key = "sample"});
}

}  // namespace talus
