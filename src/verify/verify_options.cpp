#include "talus/verify/verify_options.h"

#include <cmath>
#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, VerifyOptions& options) {
  table.add("source", options.sources, "SOURCE...",
            "Measure the true error against what it was made from", {.means = Meaning::source});
  table.add("max-error", options.max_error, "METRES", "The bound to hold it to (default: its own)",
            {.range = {{0, INFINITY}}});
  table.add("error-map", options.error_map, "OUT.png", "Draw where the error is");
  add_fields(table, options.source);
}

}  // namespace talus
