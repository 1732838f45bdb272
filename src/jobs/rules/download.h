#pragma once

#include "jobs/rules/data_names.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus::recipes {

/// Downloads each URL into the cache unless it is there, or once more with `refresh`, and counts
/// "downloads" in `summary`. A failure leaves the cache as it was. Both must outlive the result.
[[nodiscard]] Fetching cached_downloads(bool refresh, Summary& summary, const RunOptions& run);

}  // namespace talus::recipes
