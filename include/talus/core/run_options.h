#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include "talus/core/option_fields.h"

namespace talus {

/// How a job runs. None of this changes what it makes of the same data.
struct RunOptions {
  /// Zero uses every core.
  int threads = 0;
  /// A cap on the process's memory in bytes, held by running fewer cells at once. Zero is half of
  /// the machine's.
  uint64_t memory = 0;
  /// Allows replacing files that the job did not write, or that have been changed since.
  bool force = false;
  /// Told the name of the current stage and how much of it is done, from 0 to 1. Called from any
  /// thread, one call at a time.
  std::function<void(std::string_view stage, double done)> progress;
  /// Asked often, from any thread. Answering true makes the job throw Cancelled.
  std::function<bool()> cancelled;
  /// Takes the cached copies of downloads and of servers' features without asking for newer ones.
  bool offline = false;
};
void add_fields(OptionTable& table, RunOptions& options);

/// One share of a job. Shards count from 1; the default is the whole job.
struct Shard {
  int index = 1;
  int count = 1;

  bool operator==(const Shard&) const = default;
};

}  // namespace talus
