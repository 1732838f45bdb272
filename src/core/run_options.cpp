#include "talus/core/run_options.h"

#include "core/option_table.h"

namespace talus {

void add_fields(OptionTable& table, RunOptions& options) {
  constexpr OptionTraits any_run{.tiles = Tiles::unaffected};
  table.section("Run options");
  table.add("threads", options.threads, "N", "Threads to use (default: every core)",
            {.range = {{0, 65536}}, .tiles = Tiles::unaffected});
  table.add("memory", options.memory, "SIZE",
            "A cap on memory, as in 512M (default: half of the machine's)", any_run);
  table.add("force", options.force, "",
            "Replace files that this job did not write, or that were edited", any_run);
  table.add("offline", options.offline, "",
            "Use cached downloads and features without asking their servers", any_run);
}

}  // namespace talus
