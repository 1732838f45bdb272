// What a program hands to the library: its bytes, and its callbacks.
#include <fstream>
#include <functional>
#include <future>
#include <thread>
#include <utility>

#include "c_api/runtime/c_support.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

struct Disc {
  std::string archive;
  bool ejected = false;
  int releases = 0;

  explicit Disc(const char* path = every_layer) {
    std::ifstream file(path, std::ios::binary);
    archive.assign(std::istreambuf_iterator<char>(file), {});
  }
  static void release(void* user) { ++static_cast<Disc*>(user)->releases; }
  static talus_bool read(void* user, uint64_t offset, void* into, size_t size) {
    const Disc& disc = *static_cast<Disc*>(user);
    return !disc.ejected && disc.archive.copy(static_cast<char*>(into), size, offset) == size;
  }
};

talus_terrain terrain_in(const talus_bytes& bytes) {
  talus_source source{};
  talus_terrain terrain{};
  TALUS_EXPECT_OK(talus_source_from_archive(&bytes, &source));
  TALUS_EXPECT_OK(talus_terrain_from_source(source, nullptr, &terrain));
  TALUS_EXPECT_OK(talus_source_close(source));
  return terrain;
}

double height_in_the_wood(talus_terrain terrain) {
  const glm::dvec2 point(500450, 5200020);
  double height = 0;
  TALUS_EXPECT_OK(talus_terrain_heights(terrain, &point.x, 1, &height, 1));
  return height;
}

TEST(CCallbacks, AnArchiveOpensFromAnywhereAndIsReleasedAfterItsLastUse) {
  talus_terrain plain{};
  TALUS_EXPECT_OK(talus_terrain_open(every_layer, nullptr, &plain));
  Disc disc;
  const TempFolder folder;
  const std::string pack = folder.write("game.pack", "header" + disc.archive + "more").string();
  const uint64_t size = disc.archive.size();
  for (talus_bytes bytes :
       {talus_bytes{.size = size, .path = pack.c_str(), .offset = 6},
        talus_bytes{.size = size, .memory = disc.archive.data()},
        talus_bytes{.size = size, .memory = disc.archive.data(), .release = Disc::release},
        talus_bytes{.size = size, .read = Disc::read, .release = Disc::release}}) {
    bytes.struct_size = sizeof bytes;
    bytes.user = &disc;
    disc.releases = 0;
    const talus_terrain terrain = terrain_in(bytes);
    EXPECT_EQ(height_in_the_wood(terrain), height_in_the_wood(plain));
    EXPECT_EQ(disc.releases, 0);
    TALUS_EXPECT_OK(talus_terrain_close(terrain));
    EXPECT_EQ(disc.releases, bytes.release != nullptr ? 1 : 0);
  }
}

TEST(CCallbacks, WhatWasHandedOverIsReleasedOnceWhenACallFails) {
  Disc disc;
  disc.ejected = true;
  talus_source source{};
  const talus_bytes bytes{.struct_size = sizeof bytes,
                          .name = "the disc",
                          .size = disc.archive.size(),
                          .read = Disc::read,
                          .release = Disc::release,
                          .user = &disc};
  EXPECT_EQ(talus_source_from_archive(&bytes, &source), TALUS_FAILED);
  EXPECT_THAT(talus_message(), HasSubstr("the disc"));
  const talus_source_callbacks no_fetch{
      .struct_size = sizeof no_fetch, .release = Disc::release, .user = &disc};
  EXPECT_EQ(talus_source_from_callbacks(&no_fetch, &source), TALUS_INVALID_ARGUMENT);
  const talus_executor_callbacks no_schedule{sizeof no_schedule, nullptr, Disc::release, &disc};
  EXPECT_EQ(talus_executor_from_callbacks(&no_schedule, nullptr), TALUS_INVALID_ARGUMENT);
  const talus_water_settings water{
      .struct_size = sizeof water, .spacing = -1, .release = Disc::release, .user = &disc};
  talus_stream stream{};
  EXPECT_EQ(talus_stream_open_water(&water, &stream), TALUS_FAILED);
  EXPECT_EQ(disc.releases, 4);
}

TEST(CCallbacks, AReplyIsAnsweredOnce) {
  const talus_source_callbacks callbacks{
      sizeof callbacks, "the pack", [](void* /*user*/, const char* /*file*/, talus_reply reply) {
        talus_bool wanted = 0;
        TALUS_EXPECT_OK(talus_reply_wanted(reply, &wanted));
        EXPECT_EQ(wanted, 1);
        TALUS_EXPECT_OK(talus_reply_failed(reply, "the disc was ejected"));
        EXPECT_EQ(talus_reply_absent(reply), TALUS_INVALID_ARGUMENT);
      }};
  talus_source source{};
  talus_terrain terrain{};
  TALUS_EXPECT_OK(talus_source_from_callbacks(&callbacks, &source));
  EXPECT_EQ(talus_terrain_from_source(source, nullptr, &terrain), TALUS_FAILED);
  EXPECT_THAT(talus_message(), ::testing::AllOf(HasSubstr("the pack"), HasSubstr("ejected")));
}

TEST(CCallbacks, ALoadMayRunAfterItsStreamHasClosed) {
  std::vector<talus_load> loads;
  const talus_executor_callbacks callbacks{
      sizeof callbacks,
      [](void* user, talus_load load) {
        static_cast<std::vector<talus_load>*>(user)->push_back(load);
      },
      nullptr, &loads};
  talus_stream_settings settings{sizeof settings};
  TALUS_EXPECT_OK(talus_executor_from_callbacks(&callbacks, &settings.executor));
  const talus_terrain terrain = c_slope(9);
  talus_stream stream{};
  TALUS_EXPECT_OK(talus_stream_open_with(terrain, &settings, &stream));
  const talus_camera camera = c_looking_down({4, 4, 9});
  talus_update update{sizeof update};
  TALUS_EXPECT_OK(talus_stream_update_with(stream, &camera, &update));
  TALUS_EXPECT_OK(talus_executor_close(settings.executor));
  TALUS_EXPECT_OK(talus_stream_close(stream));
  TALUS_EXPECT_OK(talus_terrain_close(terrain));
  ASSERT_EQ(loads.size(), 1U);
  TALUS_EXPECT_OK(talus_load_run(loads[0]));
  EXPECT_EQ(talus_load_run(loads[0]), TALUS_INVALID_ARGUMENT);
}

/// Calls `action`, which must outlive it, before each load.
talus_executor executor_that_calls(std::function<void()>& action) {
  const talus_executor_callbacks callbacks{sizeof callbacks,
                                           [](void* user, talus_load load) {
                                             (*static_cast<std::function<void()>*>(user))();
                                             TALUS_EXPECT_OK(talus_load_run(load));
                                           },
                                           nullptr, &action};
  talus_executor executor{};
  TALUS_EXPECT_OK(talus_executor_from_callbacks(&callbacks, &executor));
  return executor;
}

/// Streams of both kinds, whose first updates call `action` once each.
struct CCallingBack : ::testing::Test {
  std::function<void()> action;
  talus_stream stream{};
  talus_collision_stream collision{};
  talus_update drawn{sizeof drawn};
  talus_collision_update shapes{sizeof shapes};
  talus_focus focus{{4, 4}, 1};

  CCallingBack() {
    const talus_terrain terrain = c_slope(9);
    const talus_executor executor = executor_that_calls(action);
    const talus_stream_settings settings{.struct_size = sizeof settings, .executor = executor};
    TALUS_EXPECT_OK(talus_stream_open_with(terrain, &settings, &stream));
    const talus_collision_settings pieces{sizeof pieces, executor};
    TALUS_EXPECT_OK(talus_collision_stream_open(terrain, &pieces, &collision));
  }
  talus_status draw() {
    const talus_camera camera = c_looking_down({4, 4, 9});
    return talus_stream_update_with(stream, &camera, &drawn);
  }
  talus_status collide() {
    return talus_collision_stream_update(collision, &focus, sizeof focus, 1, &shapes);
  }
};

TEST_F(CCallingBack, IntoTheSameStreamFailsAndDoesNotHang) {
  talus_stream water{};
  TALUS_EXPECT_OK(talus_stream_open_water(nullptr, &water));
  int calls = 0;
  action = [&] {
    ++calls;
    EXPECT_EQ(draw(), TALUS_INVALID_ARGUMENT);
    talus_list seam;
    EXPECT_EQ(talus_stream_seam(water, stream, &seam), TALUS_INVALID_ARGUMENT);
    EXPECT_THAT(talus_message(), HasSubstr("a callback called the stream"));
  };
  TALUS_EXPECT_OK(draw());
  action = [&] {
    ++calls;
    EXPECT_EQ(collide(), TALUS_INVALID_ARGUMENT);
    TALUS_EXPECT_OK(draw());
  };
  TALUS_EXPECT_OK(collide());
  EXPECT_EQ(calls, 2);
  EXPECT_GT(drawn.patch_count, 0U);
}

TEST_F(CCallingBack, ToCloseTheStreamLeavesNoArraysThatDangle) {
  action = [&] { TALUS_EXPECT_OK(talus_stream_close(stream)); };
  EXPECT_EQ(draw(), TALUS_INVALID_ARGUMENT);
  EXPECT_EQ(drawn.arrived, nullptr);
  action = [&] { TALUS_EXPECT_OK(talus_collision_stream_close(collision)); };
  EXPECT_EQ(collide(), TALUS_INVALID_ARGUMENT);
}

TEST(CCallbacks, AStreamMayBeClosedFromItsOwnLoadingThread) {
  struct Ejected : Disc {
    // Opening the other archive reads its small tiles too.
    Ejected() : Disc("tests/fixtures/0.1/globe.talus") {}
    std::thread::id main = std::this_thread::get_id();
    talus_stream stream{};
    std::promise<void> updated;
    std::promise<void> released;
  };
  // The loading thread may still be leaving `release` when the test ends.
  static Ejected disc;
  const talus_bytes bytes{
      .struct_size = sizeof bytes,
      .size = disc.archive.size(),
      .read =
          [](void* user, uint64_t offset, void* into, size_t size) {
            if (std::this_thread::get_id() != disc.main && !std::exchange(disc.ejected, true)) {
              disc.updated.get_future().wait();
              TALUS_EXPECT_OK(talus_stream_close(disc.stream));
            }
            return Disc::read(user, offset, into, size);
          },
      .release = [](void* /*user*/) { disc.released.set_value(); },
      .user = static_cast<Disc*>(&disc)};
  const talus_terrain terrain = terrain_in(bytes);
  TALUS_EXPECT_OK(talus_stream_open(terrain, nullptr, &disc.stream));
  const talus_camera camera = c_looking_down({0, 0, 7e6});
  talus_update update{sizeof update};
  TALUS_EXPECT_OK(talus_stream_update_with(disc.stream, &camera, &update));
  TALUS_EXPECT_OK(talus_terrain_close(terrain));
  disc.updated.set_value();
  EXPECT_EQ(disc.released.get_future().wait_for(std::chrono::seconds(30)),
            std::future_status::ready);
}

TEST(CCallbacks, ThisLibrarySaysThatItOpensNoUrls) {
  talus_terrain terrain{};
  EXPECT_EQ(talus_terrain_open("http://me:secret@127.0.0.1:1/a.talus", nullptr, &terrain),
            TALUS_FAILED);
  EXPECT_THAT(talus_message(), HasSubstr("opens no URLs"));
  EXPECT_THAT(talus_message(), ::testing::Not(HasSubstr("secret")));
}

}  // namespace
}  // namespace talus::testing
