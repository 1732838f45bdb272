#include "talus/runtime/tile_loader.h"

#include <chrono>
#include <cmath>
#include <limits>

#include "core/fail.h"
#include "store/fetching.h"

namespace talus::detail {
namespace {

/// An executor whose jobs learn that it is going before it waits for them.
Executor telling_its_end(Executor executor) {
  struct Held {
    Executor executor;
    /// Last, so that it is destroyed first.
    std::shared_ptr<const void> life = std::make_shared<char>();
  };
  return
      [held = std::make_shared<const Held>(Held{std::move(executor)})](std::function<void()> job) {
        held->executor([life = std::weak_ptr(held->life), job = std::move(job)] {
          run_for_loader(life, job);
        });
      };
}

}  // namespace

bool run_load(std::shared_ptr<LoadFiles>& files, const std::function<void()>& load) {
  if (!files) files = std::make_shared<LoadFiles>();
  const bool ended = files->run(load);
  if (ended) files.reset();
  return ended;
}

bool have_arrived(const LoadFiles& files) { return files.have_arrived(); }

LoaderOptions completed(LoaderOptions options) {
  if (options.most_at_once < 1) fail("a loader's most_at_once must be at least 1.");
  RetryOptions& retry = options.retry;
  if (!(retry.first_delay >= 0 && retry.longest_delay >= 0 && retry.most_tries >= 0)) {
    fail("first_delay, longest_delay and most_tries must be 0 or more, not {}, {} and {}.",
         retry.first_delay, retry.longest_delay, retry.most_tries);
  }
  if (!options.executor) options.executor = load_threads(1);
  options.executor = telling_its_end(std::move(options.executor));
  if (!retry.clock) {
    retry.clock = [] {
      const auto now = std::chrono::steady_clock::now();
      return std::chrono::duration<double>(now.time_since_epoch()).count();
    };
  }
  return options;
}

double retry_time(const RetryOptions& retry, int failures) {
  if (failures == retry.most_tries) return std::numeric_limits<double>::infinity();
  return retry.clock() + std::min(std::ldexp(retry.first_delay, failures - 1), retry.longest_delay);
}

}  // namespace talus::detail
