#include "export/engines/conventions.h"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "export/engines/block_reader.h"
#include "export/engines/landscape_sizes.h"

namespace talus {
namespace {

const glm::dvec2 example_range(200, 1200);

TEST(EngineAxes, AreNotMirrored) {
  const glm::dvec3 point(100, 200, 30);
  EXPECT_EQ(to_engine_axes(ExportTarget::unreal, point), glm::dvec3(10000, -20000, 3000));
  EXPECT_EQ(to_engine_axes(ExportTarget::unity, point), glm::dvec3(100, 30, 200));
  EXPECT_EQ(to_engine_axes(ExportTarget::godot, point), glm::dvec3(100, 30, -200));
}

TEST(UnrealSizes, AreThoseThatEpicRecommends) {
  const std::vector<glm::ivec3> table{{127, 63, 1},   {253, 63, 2},   {505, 63, 4},   {1009, 63, 8},
                                      {2017, 63, 16}, {4033, 63, 32}, {8129, 127, 32}};
  for (const glm::ivec3& row : table) {
    for (const auto& found : {square_landscape(row.x), landscape_holding(glm::ivec2(row.x))}) {
      const LandscapeSize size = found.value_or(LandscapeSize{0});
      EXPECT_EQ(size.section_quads, row.y);
      EXPECT_EQ(size.sections, 2);
      EXPECT_EQ(size.components, glm::ivec2(row.z));
    }
  }
  EXPECT_FALSE(square_landscape(1025));
  EXPECT_FALSE(square_landscape(16321)) << "the dialog cuts a side to 8191 quads";
  EXPECT_FALSE(landscape_holding({8162, 100}));
}

TEST(UnrealSizes, CoverAnyTerrainWithLandscapesThatTheDialogKeeps) {
  std::mt19937 random(3);
  for (int i = 0; i < 400; ++i) {
    const glm::ivec2 samples(2 + random() % 16320, 2 + random() % (i % 2 == 0 ? 16320 : 90));
    const auto [size, each, count] = landscapes_covering(samples, 0);
    EXPECT_EQ(each, size.samples());
    EXPECT_EQ(count == glm::ivec2(1), std::max(samples.x, samples.y) <= 8161);
    const glm::ivec2 padding = count * (each - 1) + 1 - samples;
    EXPECT_GE(std::min(padding.x, padding.y), 0);
    EXPECT_LT(std::max(padding.x, padding.y), count == glm::ivec2(1) ? 255 : 5 * 127);
    EXPECT_LE(std::max(size.components.x, size.components.y), 32);
    EXPECT_LE(std::max(each.x, each.y), 8192);
  }
}

TEST(UnrealSizes, PiecesAddUpToExactlyOneLandscape) {
  std::mt19937 random(4);
  for (int i = 0; i < 1000; ++i) {
    const glm::ivec2 samples(2 + random() % (i % 2 == 0 ? 100000 : 5000), 2 + random() % 5000);
    const int asked = i % 3 == 0 ? 0 : static_cast<int>(100 + random() % 4000);
    const std::optional<LandscapeTiles> tiles = landscape_in_pieces(samples, asked);
    ASSERT_TRUE(tiles) << samples.x << " x " << samples.y << " in tiles of " << asked;
    const glm::ivec2 whole = tiles->samples * tiles->count;
    EXPECT_EQ(whole, tiles->landscape.samples());
    EXPECT_TRUE(whole.x >= samples.x && whole.y >= samples.y);
    EXPECT_LE(std::max(tiles->landscape.components.x, tiles->landscape.components.y), 256);
  }
  const LandscapeTiles none;
  EXPECT_EQ(landscape_in_pieces({1010, 1010}, 536).value_or(none).samples, glm::ivec2(536));
  EXPECT_EQ(landscape_in_pieces({1009, 900}, 1009).value_or(none).samples, glm::ivec2(1009));
  EXPECT_FALSE(landscape_in_pieces({140000, 100}, 0));
}

TEST(UnrealHeights, FollowTheLandscapeFormula) {
  const HeightCoding coding = HeightCoding::over(example_range, 65536);
  EXPECT_DOUBLE_EQ(unreal_z_scale(coding), 195.3125);
  EXPECT_DOUBLE_EQ(unreal_z_location(coding), 70000);
  for (const auto& [code, height] :
       {std::pair{0, 200.0}, {32768, 700}, {49152, 950}, {65535, 1199.985}}) {
    EXPECT_EQ(coding.code(height), code);
    const double cm = (code - 32768) / 128.0 * unreal_z_scale(coding) + unreal_z_location(coding);
    EXPECT_NEAR(cm / 100, height, 0.0005);
  }
  EXPECT_EQ(coding.code(1200), 65535);
  EXPECT_DOUBLE_EQ(unreal_z_scale(HeightCoding::over({-256, 256}, 65536)), 100);
}

TEST(GodotHeights, DivideBy65535) {
  const HeightCoding coding = HeightCoding::over(example_range, 65535);
  EXPECT_DOUBLE_EQ(coding.height(65535), 1200);
  EXPECT_NEAR(coding.height(32768), 700.008, 0.0005);
}

TEST(EngineTiles, CoverWhatTheirEdgeModeSays) {
  EXPECT_EQ(tiles_covering({1009, 1010}, 505, 504), glm::ivec2(2, 3));
  EXPECT_EQ(tiles_covering({1010, 1011}, 505, 505), glm::ivec2(2, 3));
  EXPECT_EQ(tiles_covering({1025, 1026}, 513, 512), glm::ivec2(2, 3));
  EXPECT_EQ(power_of_two_tile({1025, 1025}, 33), 1025);
  EXPECT_EQ(power_of_two_tile({5, 5}, 65), 65);
  EXPECT_EQ(power_of_two_tile({8193, 4097}, 33), 4097);
  EXPECT_FALSE(is_power_of_two_tile(8193, 33));
}

TEST(Terrain3d, RegionsAndControlBits) {
  EXPECT_EQ(terrain3d_region_size({1025, 1025}), 256);
  EXPECT_EQ(terrain3d_region_size({10000, 10}), 512);
  EXPECT_FALSE(terrain3d_region_size({65537, 10}));
  EXPECT_EQ(terrain3d_control(3, 5, 128, false), 0x19600000);
  EXPECT_EQ(terrain3d_control(0, 0, 0, true), 4);
}

TEST(EngineFileNames, HoldNoTileNumberSpaceOrPath) {
  EXPECT_EQ(safe_file_word("dem_v2"), "dem_v_2");
  EXPECT_EQ(safe_file_word("../Wet Clay2"), "___wet_clay_2");
}

TEST(WeightBlender, KeepsTheSumAt255) {
  std::vector<uint16_t> shares(257);
  std::iota(shares.begin(), shares.end(), 0);
  WeightBlender blender(shares);
  std::vector<int> sums(257);
  for (const auto& [first, second] : {std::pair{85, 0}, {0, 0}, {85, 128}, {85, 127}}) {
    Bytes blended(257);
    blender.blend_layer(Bytes(257, first).data(), Bytes(257, second).data(), blended.data());
    EXPECT_EQ(blended.front(), first);
    EXPECT_EQ(blended.back(), second);
    EXPECT_NEAR(blended[128], (first + second) / 2.0, 1);
    std::ranges::transform(sums, blended, sums.begin(), std::plus<>());
  }
  EXPECT_EQ(std::ranges::count(sums, 255), 257);
}

}  // namespace
}  // namespace talus
