#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "talus/core/run_options.h"

namespace talus {

/// How many tasks of `task_memory` bytes each may run at once within the run's threads and memory
/// cap, beside what the process holds already. At least 1.
[[nodiscard]] int worker_count(const RunOptions& run, uint64_t task_memory = 0);

/// Calls `task` for each number below `count`, started in order, on `worker_count` threads. Checks
/// for cancellation between tasks, and rethrows the first exception once all have stopped.
void parallel_for(size_t count, const RunOptions& run, const std::function<void(size_t)>& task,
                  uint64_t task_memory = 0);

/// `parallel_for` as a ForEach, for the modules that know of no threads. `run` must outlive it.
[[nodiscard]] inline auto in_parallel(const RunOptions& run) {
  return [&run](size_t count, const std::function<void(size_t)>& task, uint64_t task_memory) {
    parallel_for(count, run, task, task_memory);
  };
}

}  // namespace talus
