#pragma once

#include "recipe/rules/data_names.h"
#include "talus/core/run_options.h"
#include "talus/core/summary.h"

namespace talus::recipes {

/// Keeps a copy of each URL in the cache, asks its server once whether there is a newer one, and
/// counts the new copies as "downloads" in `summary`. `refresh` fetches each afresh, or fails. The
/// copies stay while the result lives, and `summary` and `run` must outlive it.
[[nodiscard]] Fetching cached_downloads(bool refresh, Summary& summary, const RunOptions& run);

}  // namespace talus::recipes
