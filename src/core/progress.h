#pragma once

#include <mutex>
#include <string>

#include "talus/core/run_options.h"

namespace talus {

/// Throws Cancelled if the caller has asked for it.
void check_cancelled(const RunOptions& run);

/// Reports one stage of a job. Safe to use from several threads.
class Progress {
 public:
  /// `total` is the stage's work in any unit. `run` must outlive this object.
  Progress(const RunOptions& run, std::string stage, double total);

  /// Records more work done. Throws Cancelled if the caller has asked for it.
  void advance(double amount = 1);

 private:
  const RunOptions& run_;
  std::string stage_;
  double total_;
  double done_ = 0;
  std::mutex mutex_;
};

}  // namespace talus
