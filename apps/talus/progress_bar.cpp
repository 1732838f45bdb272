#include "progress_bar.h"

#include <fmt/core.h>

#include <cmath>
#include <cstdio>

#include "core/platform.h"

namespace talus::cli {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

std::string time_in_words(double seconds) {
  const auto whole = static_cast<int64_t>(std::ceil(seconds));
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

}  // namespace

ProgressBar::ProgressBar() : live_(platform::stderr_is_terminal()) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(clear_line, stderr);
}

void ProgressBar::show(std::string_view stage, double done) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (stage != stage_) {
    stage_ = stage;
    stage_start_ = now;
  }
  if (now - last_shown_ < (live_ ? 100ms : 10s)) return;
  last_shown_ = now;

  const double spent = std::chrono::duration<double>(now - stage_start_).count();
  const std::string left =
      done > 0.001 ? ", " + time_in_words(spent * (1 - done) / done) + " left" : "";
  if (!live_) {
    fmt::print(stderr, "{}: {:.0f}%{}\n", stage, done * 100, left);
    return;
  }
  constexpr size_t width = 30;
  const std::string bar(static_cast<size_t>(done * width), '#');
  fmt::print(stderr, "{}{} [{:-<{}}] {:.0f}%{}", clear_line, stage, bar, width, done * 100, left);
  drawn_ = true;
}

}  // namespace talus::cli
