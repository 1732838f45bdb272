#include "talus/jobs/info.h"

#include "core/option_table.h"
#include "describe/describe.h"

namespace talus {

void add_fields(OptionTable& table, InfoOptions& options) { add_fields(table, options.source); }

Summary info(const std::string& path, const InfoOptions& options, const RunOptions& run) {
  check_ranges(options);
  return describe_path(path, options.source, run);
}

}  // namespace talus
