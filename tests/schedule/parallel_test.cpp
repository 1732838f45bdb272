#include "schedule/parallel.h"

#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>
#include <vector>

#include "core/input_log.h"
#include "support/fixtures.h"
#include "talus/core/error.h"

namespace talus {
namespace {

/// Calls `task` for 0 to 3, each on a thread of its own and all at the same time.
void on_four_threads(const std::function<void(size_t)>& task) {
  std::atomic<int> started = 0;
  const auto give_up = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  parallel_for(4, {.threads = 4}, [&](size_t i) {
    started.fetch_add(1, std::memory_order_relaxed);
    while (started.load(std::memory_order_relaxed) < 4) {
      ASSERT_LT(std::chrono::steady_clock::now(), give_up) << "too few threads came";
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    task(i);
  });
}

TEST(Parallel, TheMemoryCapLimitsTheWorkersAndErrorsComeThrough) {
  EXPECT_EQ(worker_count({.threads = 8, .memory = 1ULL << 40}, 1 << 20), 8);
  EXPECT_EQ(worker_count({.threads = 8, .memory = 1ULL << 40}, 1ULL << 38), 3);
  EXPECT_EQ(worker_count({.threads = 8, .memory = 1}, 1 << 20), 1);
  const auto fail_once = [](size_t i) {
    if (i == 40) throw Error("forty");
  };
  EXPECT_EQ(testing::error_of([&] { parallel_for(100, {.threads = 4}, fail_once); }), "forty");
}

TEST(Parallel, TasksSeeWhatCameBeforeTheLoopAndTheCallerSeesWhatTheyDid) {
  std::vector<size_t> values{1, 2, 3, 4};
  for (int round = 0; round < 9; ++round) {
    std::vector<size_t> turned(4);
    on_four_threads([&](size_t i) { turned[i] = values[(i + 1) % 4]; });
    values = turned;
  }
  EXPECT_THAT(values, ::testing::ElementsAre(2, 3, 4, 1));
}

TEST(Parallel, LoopsNest) {
  std::vector<int> sums(4);
  on_four_threads([&](size_t i) {
    std::vector<int> parts(100);
    parallel_for(parts.size(), {.threads = 2}, [&](size_t j) { parts[j] = static_cast<int>(i); });
    sums[i] = std::accumulate(parts.begin(), parts.end(), 0);
  });
  EXPECT_THAT(sums, ::testing::ElementsAre(0, 100, 200, 300));
}

TEST(Parallel, OneErrorComesThroughWhenEveryThreadFails) {
  const auto fail = [](size_t i) { throw Error(std::to_string(i)); };
  EXPECT_THAT(testing::error_of([&] { on_four_threads(fail); }),
              ::testing::AnyOf("0", "1", "2", "3"));
}

TEST(Parallel, EveryThreadWritesToTheCallersLogOfInputs) {
  InputLog log;
  on_four_threads([](size_t i) { InputLog::add({.path = std::to_string(i)}, {}); });
  EXPECT_EQ(log.inputs().size(), 4U);
}

}  // namespace
}  // namespace talus
