#pragma once

#include <filesystem>
#include <iosfwd>
#include <optional>
#include <string>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/query/query_options.h"

namespace talus {

/// Reads a CSV table with the columns `x,y` or `lon,lat`, of any length, and writes its rows with
/// commas and with `height` added, which is empty where there is no ground. Throws Error on bad
/// input, by when some rows may have been written.
Summary query(const std::filesystem::path& terrain, std::istream& points, std::ostream& output,
              const QueryOptions& options = {}, const RunOptions& run = {});

}  // namespace talus
