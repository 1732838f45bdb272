#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace talus::cli {

/// Shows a job's stage and time left on stderr: a live bar on a terminal, and otherwise a line now
/// and then, for logs.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::string_view stage, double done);

 private:
  using Clock = std::chrono::steady_clock;

  bool live_;
  bool drawn_ = false;
  std::string stage_;
  Clock::time_point stage_start_;
  Clock::time_point last_shown_ = Clock::now();
};

}  // namespace talus::cli
