#include "world/earthworks/side_slopes.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <random>

namespace talus {
namespace {

GroundPatch rough_patch(glm::ivec2 first, glm::ivec2 size) {
  GroundPatch patch{
      {{500'000, 5'200'000}, {2, 2}, first, size}, {size.x, size.y}, {size.x, size.y}};
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x)
      patch.heights(x, y) =
          static_cast<float>(100 + 20 * std::sin((first.x + x) / 9.0) + 0.5 * (first.y + y));
  }
  return patch;
}

// A patch of one sample has no blocks to pass over, so it shows what every sample should get.
TEST(SideSlopes, ASampleMovesAlikeInAnyPatchAndWithAnyInstructions) {
  std::mt19937 random(18);
  std::uniform_real_distribution<double> share(0, 1);
  const auto point = [&] {
    return glm::dvec3{500'000 + 200 * share(random), 5'200'000 + 200 * share(random),
                      90 + 60 * share(random)};
  };
  const std::vector<Strip> strips{{point(), point(), 4, 3, {}},
                                  {point(), point(), 2, 3, {.cut_slope = 3, .fill_slope = 0.1}},
                                  {point(), point(), 3, 3, {.blend = 15}}};
  const std::array<const Strip*, 3> all{strips.data(), &strips[1], &strips[2]};
  const glm::ivec2 first(13, 7);
  Grid<float> alone(70, 55);
  for (int y = 0; y < alone.height(); ++y) {
    for (int x = 0; x < alone.width(); ++x)
      alone(x, y) = side_slopes(rough_patch(first + glm::ivec2(x, y), {1, 1}), all)(0, 0);
  }
  EXPECT_LT(std::ranges::min(alone.values()), -1);
  EXPECT_GT(std::ranges::max(alone.values()), 1);
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Grid<float> together = side_slopes(rough_patch(first, {70, 55}), all);
    hwy::SetSupportedTargetsForTest(0);
    EXPECT_TRUE(std::ranges::equal(together.values(), alone.values())) << hwy::TargetName(target);
  }
}

}  // namespace
}  // namespace talus
