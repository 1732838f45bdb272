#include <cmath>
#include <set>
#include <sstream>

#include "runtime/fixtures/patch_checks.h"
#include "support/fixtures.h"
#include "talus/runtime/patch_sources.h"
#include "talus/runtime/stitching.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

TEST(PatchSelector, SizesTheRootForAnyExtent) {
  PatchSelector selector;
  for (const auto& [samples, root] :
       {std::pair(2, 32), {33, 32}, {34, 64}, {257, 256}, {700, 1024}}) {
    const HeightfieldSource source(terrain_of(Grid<float>(samples, 2)));
    const auto patches = selector.select(source, {.eye = {0, 0, 1e12}});
    ASSERT_EQ(patches.size(), 1U);
    EXPECT_EQ(patches[0].size, root);
    EXPECT_EQ(selector.vertex(source, patches[0], {32, 32}), glm::dvec3(samples - 1, 1, 0));
    EXPECT_EQ(selector.select(source, {.eye = {0, 0, -1}})[0].lod, 0);
  }
}

TEST(PatchSelector, MapsOfTheUsualSizesAreCoveredByPatchesOfAnySize) {
  for (const auto& [samples, quads] : {std::pair(257, 4), {513, 16}, {1025, 64}}) {
    const HeightfieldSource source(terrain_of(Grid<float>(samples, samples, 7)));
    PatchSelector selector({.patch_quads = quads});
    const View view{.eye = {30, 40, 9}, .lod_factor = 1};
    int area = 0;
    for (const Patch& patch : selector.select(source, view)) {
      EXPECT_EQ(patch.size, quads << patch.lod);
      area += patch.size * patch.size;
    }
    EXPECT_EQ(area, (samples - 1) * (samples - 1));
    EXPECT_GT(drawing_of(selector, source).level_changes(), 0);
    EXPECT_EQ(drawing_of(selector, source).open_sides(), 0);
  }
}

TEST(View, TheDistanceToABoxIsToItsNearestPointAndZeroInside) {
  const auto from = [](const glm::dvec3& eye) {
    return View{.eye = eye}.distance_to({{0, 0, 0}, {10, 20, 30}});
  };
  EXPECT_EQ(from({1, 19, 15}), 0);
  EXPECT_EQ(from({5, 5, 37}), 7);
  EXPECT_DOUBLE_EQ(from({-3, 24, 15}), 5);
  EXPECT_DOUBLE_EQ(from({12, -3, -6}), 7);
}

TEST(PatchSelector, TheFactorAndTheFarDistanceChangeEveryFrame) {
  const HeightfieldSource source(terrain_of(Grid<float>(1025, 1025)));
  PatchSelector selector;
  const size_t usual = selector.select(source, {.eye = {500, 500, 2}}).size();
  EXPECT_EQ(selector.ranges()[0], 160);
  EXPECT_GT(selector.select(source, {.eye = {500, 500, 2}, .lod_factor = 3.5}).size(), usual);
  EXPECT_LT(selector.select(source, {.eye = {500, 500, 2}, .lod_factor = 1}).size(), usual);
  EXPECT_LE(selector.select(source, {.eye = {500, 500, 2}, .far_distance = 100}).back().distance,
            100);
}

TEST(PatchSelector, RejectsRangesThatWouldCrackAndSaysWhichWouldNot) {
  const Terrain steep = terrain_of(steep_heights({257, 257}, 5)).placed({.scale = {1, 1, 3}});
  const HeightfieldSource source(steep);
  const View view{.eye = {60, 60, 20}};
  PatchSelector doubling({.patch_quads = 8, .ranges = {40}});
  EXPECT_NO_THROW(doubling.select(HeightfieldSource(terrain_of(Grid<float>(257, 257))), view));

  const std::string message = error_of([&] { doubling.select(source, view); });
  ASSERT_THAT(message, HasSubstr("These would work: "));
  PatchOptions mended{.patch_quads = 8};
  std::istringstream list(message.substr(message.find("work: ") + 6));
  for (double range = 0; list >> range; list.ignore()) mended.ranges.push_back(range);
  mended.ranges.insert(mended.ranges.end(), {1e6, 2e6, 4e6});
  PatchSelector selector(mended);
  selector.select(source, view);
  EXPECT_EQ(selector.ranges()[0], 40);
  EXPECT_EQ(drawing_of(selector, source).open_sides(), 0);
}

TEST(PatchSelector, RejectsWhatItCannotUse) {
  EXPECT_THAT(error_of([] { const PatchSelector bad({.patch_quads = 33}); }), HasSubstr("not 33"));
  EXPECT_THAT(error_of([] { const PatchSelector bad({.morph_start = 1}); }),
              HasSubstr("morph_start"));
  EXPECT_THAT(error_of([] { const WaterSource bad({.spacing = 0}); }), HasSubstr("spacing"));
  PatchSelector selector;
  EXPECT_THAT(error_of([&] { selector.select(WaterSource(), {.eye = {NAN, 0, 0}}); }),
              HasSubstr("finite"));
  EXPECT_FALSE(selector.drawn_height(WaterSource(), {0, 0}));
}

TEST(PatchSelector, LeavesOutHoles) {
  Grid<float> heights = steep_heights({129, 129}, 2);
  for (int i = 0; i < 70 * 70; ++i) heights(i % 70, i / 70) = NAN;
  const HeightfieldSource source(terrain_of(heights));
  PatchSelector selector({.patch_quads = 8});
  const View view{.eye = {70, 70, 30}, .lod_factor = 1};
  for (const Patch& patch : selector.select(source, view)) {
    EXPECT_GT(std::max(patch.first.x, patch.first.y) + patch.size, 64);
  }
  EXPECT_FALSE(selector.drawn_height(source, {66, 66}));
  Dice dice(1);
  drawing_of(selector, source).expect_covered_once(view, dice);
}

TEST(PatchSelector, TerrainsSideBySideMorphAlikeAlongTheirEdge) {
  Grid<float> rough = steep_heights({129, 129}, 2);
  Grid<float> gentle(129, 129);
  for (int y = 0; y < 129; ++y) {
    for (int x = 0; x < 129; ++x) gentle(x, y) = rough(128, y) = static_cast<float>(y % 3);
  }
  const std::array terrains{terrain_of(rough), terrain_of(gentle).placed({.offset = {128, 0, 0}})};
  const HeightfieldSource west(terrains[0], terrains);
  const HeightfieldSource east(terrains[1], terrains);
  PatchSelector a({.patch_quads = 4});
  PatchSelector b({.patch_quads = 4});
  a.select(west, {.eye = {140, 3, 5}});
  b.select(east, {.eye = {140, 3, 5}});
  for (int i = 0; i < 128; ++i) {
    const glm::dvec2 point(128, i + 0.3);
    EXPECT_NEAR(a.drawn_height(west, point).value(), b.drawn_height(east, point).value(), 1e-9);
  }
}

TEST(Water, ItsWindowFollowsTheEyeAndNoVertexSwims) {
  WaterSource water({.spacing = 0.5, .reach = 1000});
  for (const double x : {0.0, 300.0, -5000.7, 4e6}) {
    water.follow({x, -x, 10});
    const PatchGrid grid = water.grid();
    const Box2 window{grid.origin, grid.origin + grid.spacing * glm::dvec2(grid.quads)};
    EXPECT_TRUE(window.grown(-1000).contains({x, -x}));
    EXPECT_EQ(std::fmod(grid.origin.x, grid.widest_node * 0.5), 0);
  }
}

TEST(Water, WavesThatRiseIntoViewAreNotCulled) {
  const View upward = View::perspective({0, 0, 3}, {0, 0, 1}, {0, 1, 0}, 1, {100, 100});
  PatchSelector selector;
  EXPECT_TRUE(selector.select(WaterSource({.wave_height = 1}), upward).empty());
  EXPECT_FALSE(selector.select(WaterSource({.wave_height = 5}), upward).empty());
}

TEST(Stitching, NinePatternsOccur) {
  PatchSelector selector({.transition = Transition::stitch});
  std::set<int> patterns;
  for (const Patch& patch : selector.select(WaterSource(), {.eye = {10, 20, 5}})) {
    patterns.insert(patch.coarser_edges);
  }
  EXPECT_THAT(patterns, ::testing::ElementsAre(0, 1, 2, 3, 4, 6, 8, 9, 12));
  EXPECT_EQ(patch_indices(32).size(), 3U * 2048);
  EXPECT_EQ(patch_indices(32, north_edge | west_edge).size(), 3U * (2048 - 32));
}

TEST(Stitching, AMapOf1025SplitAt513HasFourBuffersAndOneForTheRoot) {
  const VertexBlocks split({.quads = {1024, 1024}}, 32, 513);
  ASSERT_EQ(split.blocks().size(), 5U);
  EXPECT_EQ(split.blocks()[3].vertices, glm::ivec2(513));
  EXPECT_EQ(split.blocks()[4].vertices, glm::ivec2(33));
  EXPECT_THAT(error_of([] { const VertexBlocks bad({}, 32, 32); }), HasSubstr("cannot hold"));
}

TEST(Stitching, SplitBuffersDrawTheSameSurface) {
  const Grid<float> heights = steep_heights({300, 171}, 8);
  const HeightfieldSource source(terrain_of(heights).placed({.scale = {1, 1, 0.125}}));
  PatchSelector selector({.patch_quads = 8, .transition = Transition::stitch});
  const VertexBlocks split(source.grid(), 8, 20);
  double area = 0;
  for (const Patch& patch : selector.select(source, {.eye = {290, 160, 0}, .lod_factor = 1})) {
    const VertexBlock& block = split.blocks()[split.block_of(patch)];
    ASSERT_LE(std::max(block.vertices.x, block.vertices.y), 20);
    std::vector<uint32_t> indices;
    split.append_indices(patch, indices);
    const auto vertex = [&](size_t i) {
      const glm::ivec2 v(indices[i] % block.vertices.x, indices[i] / block.vertices.x);
      const glm::ivec2 sample = glm::min(block.first + v * block.stride, source.grid().quads);
      return glm::dvec3(sample, heights(sample.x, sample.y) / 8);
    };
    for (size_t i = 0; i < indices.size(); i += 3) {
      const glm::dvec3 a = vertex(i);
      const glm::dvec3 b = vertex(i + 1) - a;
      const glm::dvec3 c = vertex(i + 2) - a;
      area += (b.x * c.y - b.y * c.x) / 2;
      if (b.x * c.y == b.y * c.x) continue;
      const glm::dvec3 middle = a + (b + c) / 3.0;
      ASSERT_NEAR(selector.drawn_height(source, middle).value(), middle.z, 1e-6);
    }
  }
  EXPECT_EQ(area, 299 * 170);
}

}  // namespace
}  // namespace talus::testing
