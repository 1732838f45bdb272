#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "core/progress.h"
#include "schedule/parallel.h"

namespace talus {

/// Calls `make(i)` for each number below `count` on several threads, and `use(i, result)` in order
/// on this one. Only a few results are held at a time.
template <class Make, class Use>
void make_in_order(size_t count, const RunOptions& run, const Make& make, const Use& use) {
  constexpr uint64_t memory_for_a_worker = 64 << 20;
  Progress progress(run, "Writing", static_cast<double>(count));
  const size_t batch = 8 * static_cast<size_t>(worker_count(run, memory_for_a_worker));
  for (size_t first = 0; first < count; first += batch) {
    std::vector<std::invoke_result_t<Make, size_t>> results(std::min(batch, count - first));
    parallel_for(
        results.size(), run, [&](size_t i) { results[i] = make(first + i); }, memory_for_a_worker);
    for (size_t i = 0; i < results.size(); ++i) use(first + i, results[i]);
    progress.advance(static_cast<double>(results.size()));
  }
}

}  // namespace talus
