#include "talus/runtime/tile_loader.h"

#include <latch>
#include <thread>

#include "runtime/fixtures/loading.h"
#include "support/fixtures.h"

namespace talus::testing {
namespace {

using NumberLoader = TileLoader<std::unique_ptr<int>, int>;

/// Squares its key, and cannot read 13.
std::unique_ptr<int> read_square(int key) {
  if (key == 13) throw Error("tile 13 is damaged");
  return std::make_unique<int>(key * key);
}

/// Each arrival as "key: tile" or "key: error".
std::vector<std::string> collect_in_words(NumberLoader& loader) {
  std::vector<std::string> words;
  for (const auto& [key, tile, error] : loader.collect())
    words.push_back(std::to_string(key) + ": " + (tile ? std::to_string(**tile) : error));
  return words;
}

TEST(TileLoader, StartsEachTileOnceAndOnlyAFewAtATime) {
  std::vector<std::function<void()>> loads;
  NumberLoader loader(read_square, {queue_in(loads), 2});
  for (const int key : {3, 3, 4, 5}) loader.request(key);
  ASSERT_EQ(loads.size(), 2U);
  EXPECT_TRUE(loader.full());
  EXPECT_THAT(collect_in_words(loader), ::testing::IsEmpty());

  loads[1]();
  loads[0]();
  EXPECT_FALSE(loader.idle());
  EXPECT_THAT(collect_in_words(loader), ::testing::ElementsAre("4: 16", "3: 9"));
  EXPECT_TRUE(loader.idle());

  // The caller may have let a tile go, and want it again.
  loader.request(3);
  EXPECT_EQ(loads.size(), 3U);
}

/// Asks for a tile that always fails, once a second for a minute. Returns when it was read.
std::vector<int> times_of_tries(RetryOptions retry) {
  int now = 0;
  retry.clock = [&] { return now; };
  std::vector<int> tries;
  const auto read = [&](int key) {
    tries.push_back(now);
    return read_square(key);
  };
  NumberLoader loader(read, {load_at_once, 16, retry});
  std::vector<std::string> reports;
  for (; now < 60; ++now) {
    loader.request(13);
    EXPECT_EQ(loader.idle(), now > 0);
    std::ranges::copy(collect_in_words(loader), std::back_inserter(reports));
  }
  EXPECT_THAT(reports, ::testing::ElementsAre("13: tile 13 is damaged"));
  EXPECT_EQ(loader.will_retry(13), retry.most_tries == 0);
  return tries;
}

TEST(TileLoader, ReportsAFailureOnceAndTriesAgainLessAndLessOften) {
  using ::testing::ElementsAre;
  EXPECT_THAT(times_of_tries({.first_delay = 2, .longest_delay = 12}),
              ElementsAre(0, 2, 6, 14, 26, 38, 50));
  EXPECT_THAT(times_of_tries({.first_delay = 2, .most_tries = 3}), ElementsAre(0, 2, 6));
  EXPECT_THAT(times_of_tries({.most_tries = 1}), ElementsAre(0));
}

TEST(TileLoader, RetriesLeaveRoomForNewTiles) {
  std::vector<std::function<void()>> loads;
  NumberLoader loader([](int /*key*/) { return read_square(13); },
                      {queue_in(loads), 4, {.first_delay = 0}});
  for (const int key : {1, 2, 3, 4}) loader.request(key);
  for (const auto& load : std::exchange(loads, {})) load();
  EXPECT_EQ(loader.collect().size(), 4U);
  for (const int key : {1, 2, 3, 4}) loader.request(key);
  EXPECT_EQ(loads.size(), 2U);
  EXPECT_TRUE(loader.would_start(5));
}

TEST(TileLoader, ALoadMayRunAfterTheLoaderHasGone) {
  std::vector<std::function<void()>> loads;
  int read = 0;
  TileLoader<int, int>([&](int key) { return read = key; }, {queue_in(loads)}).request(7);
  loads.at(0)();
  EXPECT_EQ(read, 7);
}

TEST(TileLoader, LoadThreadsReadSideBySide) {
  // No read ends before all three have begun.
  std::latch begun(3);
  const auto read = [&](int key) {
    begun.arrive_and_wait();
    return read_square(key);
  };
  NumberLoader loader(read, {load_threads(3)});
  for (const int key : {1, 2, 3}) loader.request(key);
  std::vector<std::string> all;
  while (!loader.idle()) {
    std::ranges::copy(collect_in_words(loader), std::back_inserter(all));
    std::this_thread::yield();
  }
  EXPECT_THAT(all, ::testing::UnorderedElementsAre("1: 1", "2: 4", "3: 9"));
}

TEST(TileLoader, RefusesSettingsUnderWhichNothingWouldLoad) {
  EXPECT_THAT(error_of([] { NumberLoader(read_square, {.most_at_once = 0}); }),
              ::testing::HasSubstr("most_at_once"));
  EXPECT_THAT(error_of([] { NumberLoader(read_square, {.retry = {.first_delay = -1}}); }),
              ::testing::HasSubstr("first_delay"));
  EXPECT_THAT(error_of([] { (void)load_threads(0); }), ::testing::HasSubstr("at least 1 thread"));
}

}  // namespace
}  // namespace talus::testing
