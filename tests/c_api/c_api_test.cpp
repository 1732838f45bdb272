#include <array>
#include <cmath>

#include "support/fixtures.h"
#include "talus/talus.h"

namespace talus {
namespace {

using ::testing::HasSubstr;

talus_terrain small_slope() {
  const std::array<float, 4> heights{0, 10, 0, 10};
  talus_terrain terrain{};
  EXPECT_EQ(talus_terrain_from_heights(heights.data(), 4, 2, 2, 10, nullptr, &terrain), TALUS_OK);
  return terrain;
}

TEST(CApi, AnswersAndSaysNanForNoGround) {
  const talus_terrain terrain = small_slope();
  const std::array<double, 4> points{2.5, 5, -1, 0};
  std::array<double, 2> heights{};
  ASSERT_EQ(talus_terrain_heights(terrain, points.data(), 2, heights.data(), 2), TALUS_OK);
  EXPECT_NEAR(heights[0], 2.5, 1e-3);
  EXPECT_TRUE(std::isnan(heights[1]));
  EXPECT_EQ(talus_terrain_close(terrain), TALUS_OK);
}

TEST(CApi, MistakesGiveAStatusAndAMessage) {
  const talus_terrain terrain = small_slope();
  std::array<double, 4> numbers{};
  EXPECT_EQ(talus_terrain_heights(terrain, numbers.data(), 2, numbers.data(), 1),
            TALUS_SHORT_BUFFER);
  EXPECT_EQ(talus_terrain_heights(terrain, nullptr, 2, numbers.data(), 2), TALUS_INVALID_ARGUMENT);
  EXPECT_THAT(talus_message(), HasSubstr("points is null"));
  talus_terrain_info unsized{};
  EXPECT_EQ(talus_terrain_describe(terrain, &unsized), TALUS_INVALID_ARGUMENT);
  EXPECT_EQ(talus_stream_close({terrain.id}), TALUS_INVALID_ARGUMENT);

  talus_stream stream{};
  ASSERT_EQ(talus_stream_open(terrain, nullptr, &stream), TALUS_OK);
  EXPECT_EQ(talus_terrain_close(terrain), TALUS_OK);
  EXPECT_EQ(talus_terrain_close(terrain), TALUS_INVALID_ARGUMENT);
  EXPECT_EQ(talus_terrain_heights(terrain, numbers.data(), 2, numbers.data(), 2),
            TALUS_INVALID_ARGUMENT);
  EXPECT_EQ(talus_stream_update(stream, nullptr, nullptr), TALUS_INVALID_ARGUMENT);
  EXPECT_EQ(talus_stream_close(stream), TALUS_OK);

  talus_terrain missing{};
  EXPECT_EQ(talus_terrain_open(nullptr, nullptr, &missing), TALUS_INVALID_ARGUMENT);
  EXPECT_EQ(talus_terrain_open("missing.talus", nullptr, &missing), TALUS_FAILED);
  EXPECT_THAT(talus_message(), HasSubstr("missing.talus"));
  EXPECT_EQ(talus_run(nullptr, nullptr), TALUS_INVALID_ARGUMENT);
}

TEST(CApi, RunsCancelsAndStreamsACook) {
  const testing::TempFolder folder;
  const std::string source = (folder / "hills.tif").string();
  const std::string output = (folder / "hills.talus").string();
  const char* input = source.c_str();
  talus_option option{"size", "64"};
  ASSERT_EQ(
      talus_run(
          std::array{talus_job{sizeof(talus_job), "sample", &input, 1, nullptr, &option, 1}}.data(),
          nullptr),
      TALUS_OK);

  double done = -1;
  talus_job job{sizeof job, "cook", &input, 1, output.c_str(), &option, 1};
  job.user = &done;
  job.progress = [](void* user, const char* /*stage*/, double part) {
    *static_cast<double*>(user) = part;
  };
  option = {"no-such-option", nullptr};
  EXPECT_EQ(talus_run(&job, nullptr), TALUS_INVALID_ARGUMENT);
  option = {"frame", "local"};
  job.cancelled = [](void* /*user*/) { return 1; };
  EXPECT_EQ(talus_run(&job, nullptr), TALUS_CANCELLED);
  job.cancelled = nullptr;
  const char* summary = nullptr;
  ASSERT_EQ(talus_run(&job, &summary), TALUS_OK) << talus_message();
  EXPECT_THAT(summary, HasSubstr(R"("frame": "local")"));
  EXPECT_EQ(done, 1);

  talus_terrain terrain{};
  talus_stream stream{};
  ASSERT_EQ(talus_terrain_open(output.c_str(), nullptr, &terrain), TALUS_OK);
  ASSERT_EQ(talus_stream_open(terrain, nullptr, &stream), TALUS_OK);
  const talus_view view{sizeof view, {510000, 5190000, 5000}, {0, 0, -1}, {0, 1, 0}, 1, {640, 480}};
  talus_update update{sizeof update};
  size_t indices = 0;
  while (update.settled == 0) {
    ASSERT_EQ(talus_stream_update(stream, &view, &update), TALUS_OK);
    for (size_t i = 0; i < update.arrived_count; ++i) indices += update.arrived[i].index_count;
  }
  EXPECT_GT(update.tile_count, 0U);
  EXPECT_GT(indices, 300U);
  EXPECT_EQ(talus_stream_close(stream), TALUS_OK);
  EXPECT_EQ(talus_terrain_close(terrain), TALUS_OK);
}

}  // namespace
}  // namespace talus
