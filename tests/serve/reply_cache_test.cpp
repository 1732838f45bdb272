#include "serve/reply_cache.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

namespace talus {
namespace {

SharedReply reply_of_size(size_t size) { return file_reply("a.png", Bytes(size), true); }

TEST(ReplyCache, DropsTheLeastRecentlyUsedToStayInBudget) {
  ReplyCache cache(35'000);
  for (const char* key : {"a", "b", "c"}) cache.add(key, reply_of_size(10'000));
  EXPECT_TRUE(cache.find("a"));
  cache.add("d", reply_of_size(10'000));
  EXPECT_FALSE(cache.find("b"));
  for (const char* key : {"a", "c", "d"}) EXPECT_TRUE(cache.find(key)) << key;
}

TEST(ReplyCache, AReplyOverBudgetDisplacesNothing) {
  ReplyCache cache(35'000);
  cache.add("small", reply_of_size(10));
  cache.add("huge", reply_of_size(40'000));
  EXPECT_TRUE(cache.find("small"));
  EXPECT_FALSE(cache.find("huge"));
}

TEST(ReplyCache, KeepsEachReplyUnderItsKeyWhileThreadsDisplaceThem) {
  ReplyCache cache(3000);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = 0; i < 1000; ++i) {
        const size_t size = 100 * (i % 9);
        cache.add(std::to_string(size), reply_of_size(size));
        const SharedReply found = cache.find(std::to_string(size));
        EXPECT_TRUE(!found || found->body.size() == size);
      }
    });
  }
}

}  // namespace
}  // namespace talus
