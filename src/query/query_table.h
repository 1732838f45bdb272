#pragma once

#include <filesystem>
#include <iosfwd>

#include "talus/core/run_options.h"
#include "talus/core/summary.h"
#include "talus/query/query_options.h"

namespace talus {

/// Copies a CSV table of points, adding what the terrain has at each.
Summary query_table(const std::filesystem::path& terrain, std::istream& points,
                    std::ostream& output, const QueryOptions& options, const RunOptions& run);

}  // namespace talus
