#include "core/progress.h"

#include <algorithm>
#include <utility>

#include "talus/core/error.h"

namespace talus {

void check_cancelled(const RunOptions& run) {
  if (run.cancelled && run.cancelled()) throw Cancelled();
}

Progress::Progress(const RunOptions& run, std::string stage, double total)
    : run_(run), stage_(std::move(stage)), total_(total) {
  if (total_ > 0) advance(0);
}

void Progress::advance(double amount) {
  check_cancelled(run_);
  if (!run_.progress) return;
  const std::scoped_lock lock(mutex_);
  done_ += amount;
  run_.progress(stage_, total_ > 0 ? std::min(done_ / total_, 1.0) : 1.0);
}

}  // namespace talus
