#include <glm/geometric.hpp>

#include "runtime/edits/edit_checks.h"
#include "runtime/terrain/terrain_data.h"
#include "support/heightfield.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

Terrain level_ground(glm::ivec2 size = {300, 80}) {
  return painted_terrain_of(Grid<float>(size.x, size.y, 10));
}

TEST(Editor, ACraterIsDugInTheWorldsUnitsAndAllCopiesSeeIt) {
  const Terrain terrain = level_ground();
  const Terrain placed = terrain.placed({.offset = {1000, -50, 7}, .scale = {2, 0.5, 4}});
  TerrainEditor editor(placed);
  const glm::dvec2 centre = editor.position({256, 40});
  EXPECT_EQ(centre, glm::dvec2(1512, -30));
  EXPECT_EQ(editor.dig({centre, 10, 4, 1}), (SampleBox{{249, 11}, {15, 59}}));

  EXPECT_EQ(placed.height(centre), 43);
  EXPECT_EQ(placed.height(centre + glm::dvec2(10, 0)), 48);
  EXPECT_EQ(placed.height(centre + glm::dvec2(0, -10)), 48);
  EXPECT_EQ(placed.height(centre + glm::dvec2(0, 15)), 47);
  EXPECT_EQ(terrain.height({256, 40}), 9);
  EXPECT_EQ(placed.bounds().low.z, 43);
  EXPECT_EQ(placed.bounds().high.z, 48);
  EXPECT_GT(placed.ground(centre - glm::dvec2(4, 0))->smooth_normal.x, 0.1);
}

TEST(Editor, BrushesRaiseFlattenAndSmooth) {
  const Terrain terrain = level_ground();
  TerrainEditor editor(terrain);
  editor.raise({{50, 40}, 8, 0.5}, 6);
  EXPECT_EQ(terrain.height({54, 40}), 16);
  EXPECT_EQ(terrain.height({56, 40}), 13);
  EXPECT_EQ(terrain.height({58, 40}), 10);
  editor.flatten({{50, 40}, 2, 1}, 20, 0.5);
  EXPECT_EQ(terrain.height({52, 40}), 18);
  editor.write_heights({{100, 40}, {1, 1}}, std::vector{19.0});
  editor.smooth({{100, 40}, 5, 1});
  EXPECT_EQ(terrain.height({100, 40}), 11);
  EXPECT_EQ(terrain.height({101, 41}), 11);

  const uint64_t version = editor.version();
  EXPECT_TRUE(editor.raise({{-1e300, 0}, 5}, 1).empty());
  EXPECT_TRUE(editor.smooth({{200, 40}, 5}).empty());
  EXPECT_EQ(editor.version(), version);
}

TEST(Editor, FillingRestoresWhatWasCutAndSpansWhatNeverHadGround) {
  Grid<float> heights(60, 60);
  for (int y = 0; y < 60; ++y) {
    for (int x = 0; x < 60; ++x)
      heights(x, y) = std::abs(x - 40) < 4 && std::abs(y - 30) < 3 ? NAN : 0.5F * x - 0.25F * y;
  }
  heights(10, 10) = 99;
  const Terrain terrain = terrain_of(heights);
  TerrainEditor editor(terrain);
  editor.cut_hole({{10, 10}, 3});
  editor.raise({{10, 10}, 2}, 5);
  EXPECT_FALSE(terrain.height({10, 10}));
  EXPECT_FALSE(terrain.ray_cast({{10, 10, 200}, {0.001, 0, -1}}));
  editor.fill_hole({{25, 20}, 40});
  EXPECT_EQ(terrain.height({10, 10}), 99);
  EXPECT_NEAR(terrain.height({41, 29}).value(), 0.5 * 41 - 0.25 * 29, 1e-5);
}

TEST(Editor, PaintChangesWeightsAndMaterialsAndSurvivesACrater) {
  const Terrain terrain = level_ground();
  TerrainEditor editor(terrain);
  EXPECT_EQ(terrain.ground({256, 40})->material, 0);
  editor.paint({{256, 40}, 6, 1}, 2, 0.8);
  editor.dig({{256, 40}});
  EXPECT_EQ(terrain.ground({254, 40})->material, 2);
  EXPECT_EQ(paint_in(editor, {{262, 40}, {2, 1}}), (std::vector<uint8_t>{51, 0, 204, 255, 0, 0}));
  editor.write_paint({{262, 40}, {2, 1}}, std::vector<uint8_t>{0, 0, 0, 1, 4, 0});
  EXPECT_EQ(paint_in(editor, {{262, 40}, {2, 1}}), (std::vector<uint8_t>{51, 0, 204, 51, 204, 0}));

  editor.paint({{256, 40}, 30, 1}, 1);
  const SplatTile coarse = read_height_buffers(terrain, {}, {.splat = true}).splat;
  EXPECT_EQ(coarse.weight(1, 125, 20), 255);
  EXPECT_NEAR(coarse.weight(1, 114, 20), 255, 1);
  // At the brush's tip, the filter's middle tap and its inner column are painted.
  EXPECT_NEAR(coarse.weight(1, 113, 20), 255 * (4 + 4) / 16.0, 1);
  EXPECT_EQ(coarse.weight(0, 113, 20) + coarse.weight(1, 113, 20), 255);
}

TEST(Editor, BadEditsAreRefusedAndChangeNothing) {
  const TempFolder folder;
  write_mesh_terrain(folder / "mesh.talus", local_mesh_plan());
  EXPECT_THAT(error_of([&] { TerrainEditor{Terrain::open(folder / "mesh.talus")}; }),
              HasSubstr("only a heightfield can be edited"));
  write_heightfield(folder / "a.talus", Grid<float>(600, 3, 5));
  TerrainEditor editor(Terrain::open(folder / "a.talus"));
  std::vector<double> row(600, 7);
  row.back() = 1e9;
  EXPECT_THAT(error_of([&] { editor.write_heights({{0, 0}, {600, 1}}, row); }),
              HasSubstr("holds none beyond"));
  EXPECT_THAT(error_of([&] { editor.write_heights({{1, 0}, {600, 1}}, row); }),
              HasSubstr("is not within its 600 x 3"));
  EXPECT_THAT(error_of([&] { editor.write_heights({{0, 0}, {600, 2}}, row); }),
              HasSubstr("1200 items, not 600"));
  EXPECT_THAT(error_of([&] { editor.dig({{NAN, 0}}); }), HasSubstr("centre"));
  EXPECT_THAT(error_of([&] { editor.dig({{0, 0}, -2}); }), HasSubstr("not -2"));
  EXPECT_THAT(error_of([&] { editor.smooth({}, 2); }), HasSubstr("strength"));
  EXPECT_THAT(error_of([&] { editor.paint({}, 0); }), HasSubstr("talus paint"));
  EXPECT_THAT(error_of([&] { TerrainEditor(level_ground()).paint({}, 3); }),
              HasSubstr("no layer 3"));
  EXPECT_THAT(error_of([&] { editor.restore(TerrainEditor(level_ground()).checkpoint()); }),
              HasSubstr("checkpoint"));
  EXPECT_EQ(editor.version(), 0U);
  EXPECT_EQ(editor.terrain().height({0, 0}), 5);
}

TEST(Editor, ChangesSinceAVersionNameOnlyWhatCameAfter) {
  TerrainEditor editor(level_ground().placed({.offset = {100, 0, 0}}));
  editor.dig({{140, 40}, 4});
  const uint64_t dug = editor.version();
  editor.paint({{380, 20}, 3, 1}, 1);
  EXPECT_EQ(editor.changes_since(0).areas.size(), 2U);
  const EditChanges changes = editor.changes_since(dug);
  ASSERT_EQ(changes.areas.size(), 1U);
  EXPECT_EQ(changes.areas[0].samples, (SampleBox{{272, 16}, {16, 16}}));
  EXPECT_EQ(changes.areas[0].box, (Box2{{371, 15}, {388, 32}}));
  EXPECT_TRUE(changes.areas[0].paint && !changes.areas[0].ground);
  EXPECT_TRUE(editor.changes_since(changes.version).areas.empty());
}

TEST(Editor, CheckpointsUndoAndRedoExactly) {
  TerrainEditor editor(painted_terrain_of(steep_heights({300, 70}, 2)));
  const SampleBox all = editor.samples();
  const std::vector<TileEntry> index = editor.index();
  Dice dice(4);
  std::vector<std::tuple<EditCheckpoint, std::vector<double>, std::vector<uint8_t>>> steps;
  for (int step = 0; step < 4; ++step) {
    steps.emplace_back(editor.checkpoint(), heights_in(editor, all), paint_in(editor, all));
    for (int i = 0; i < 4; ++i) edit_at_random(editor, dice, true);
  }
  for (const int step : {2, 3, 1, 3, 0, 2}) {
    const uint64_t version = editor.version();
    editor.restore(std::get<0>(steps[step]));
    EXPECT_GT(editor.version(), version);
    EXPECT_EQ(differences(heights_in(editor, all), std::get<1>(steps[step])), 0);
    EXPECT_TRUE(paint_in(editor, all) == std::get<2>(steps[step]));
  }
  editor.revert();
  EXPECT_EQ(editor.index(), index);
}

TEST(Editor, TerrainsSideBySideStillMeet) {
  Grid<float> whole = steep_heights({129, 65}, 5);
  for (int x = 62; x < 67; ++x) whole(x, 30) = NAN;
  std::vector<TerrainEditor> halves;
  for (const int first : {0, 64}) {
    Grid<float> half(65, 65);
    for (int y = 0; y < 65; ++y) std::copy_n(&whole(first, y), 65, &half(0, y));
    halves.emplace_back(terrain_of(half, {0.5, 0.5}).placed({.offset = {first / 2.0, 0, 0}}));
  }
  for (TerrainEditor& half : halves) {
    half.dig({{31, 10}, 5});
    half.smooth({{33, 16}, 20, 0.5});
    half.flatten({{32, 30}, 4}, 3);
    half.cut_hole({{30, 20}, 3});
    half.fill_hole({{32, 15}, 4});
  }
  const std::vector<double> edge = heights_in(halves[0], {{64, 0}, {1, 65}});
  EXPECT_EQ(differences(edge, heights_in(halves[1], {{0, 0}, {1, 65}})), 0);
  EXPECT_FALSE(std::isnan(edge[30]));
  EXPECT_NE(edge[20], whole(64, 20));
}

TEST(Editor, InstancesFollowEditedGroundAndNoOther) {
  const Terrain terrain = level_ground();
  TerrainEditor editor(terrain);
  editor.raise({{20, 20}, 5, 1}, 3);
  editor.cut_hole({{40, 20}, 3});
  std::vector<Instance> trees{{{20.5, 20.5, 10}}, {{40.5, 20.5, 10}}, {{28, 20, 10.001}}};
  follow_edits(terrain.data().heightfield->now(), trees);
  EXPECT_EQ(trees, (std::vector<Instance>{{{20.5, 20.5, 13}}, {{28, 20, 10.001}}}));
}

TEST(Editor, WhatAnEditReplacesIsFreed) {
  const Terrain terrain = level_ground();
  const Heightfield& field = *terrain.data().heightfield;
  TerrainEditor editor(terrain);
  editor.dig({{40, 40}});
  const std::weak_ptr<const void> state = field.now().state();
  const std::weak_ptr<const void> node = field.now().state()->root->children[0];
  const std::weak_ptr<const void> tile = field.tile({1, 0, 0});
  const uint64_t bytes = field.now().edits({1, 0, 0})->heights.bytes();
  EXPECT_FALSE(state.expired() || node.expired() || tile.expired());
  for (int i = 0; i < 5; ++i) editor.dig({{40, 40}});
  EXPECT_EQ(terrain.height({40, 40}), -8);
  EXPECT_TRUE(state.expired() && node.expired() && tile.expired());
  EXPECT_EQ(field.now().edits({1, 0, 0})->heights.bytes(), bytes);
}

}  // namespace
}  // namespace talus::testing
