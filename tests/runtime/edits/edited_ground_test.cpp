// An edited terrain must equal one that is built afresh from the edited heights.

#include <atomic>
#include <thread>

#include "runtime/edits/edit_checks.h"
#include "runtime/terrain/terrain_data.h"
#include "support/heightfield.h"

namespace talus::testing {
namespace {

Grid<float> own_heights(const TerrainEditor& editor) {
  const SampleBox all = editor.samples();
  Grid<float> heights(all.size.x, all.size.y);
  std::ranges::copy(heights_in(TerrainEditor(editor.terrain().placed({})), all),
                    heights.values().begin());
  return heights;
}

void expect_same_answers(const TerrainEditor& editor, const Terrain& fresh, Dice& dice) {
  const Terrain& edited = editor.terrain();
  std::vector<glm::dvec2> points;
  for (const EditedArea& area : editor.changes_since(0).areas) {
    for (int i = 0; i < 100; ++i) points.push_back(dice.in(area.box.grown(2)));
  }
  for (int i = 0; i < 200; ++i) points.push_back(awkward_place(editor, dice));
  std::vector<double> batch(points.size());
  edited.heights(points, batch);
  for (size_t i = 0; i < points.size(); ++i) {
    const std::optional<GroundPoint> ground = edited.ground(points[i]);
    const std::optional<GroundPoint> wanted = fresh.ground(points[i]);
    ASSERT_EQ(ground.has_value(), wanted.has_value());
    ASSERT_EQ(std::isnan(batch[i]), !wanted);
    if (!wanted) continue;
    ASSERT_NEAR(batch[i], wanted->height, 1e-9);
    ASSERT_EQ(edited.height(points[i]), batch[i]);
    ASSERT_EQ(ground->smooth_normal, wanted->smooth_normal);
    if (i % 8 != 0) continue;
    const glm::dvec3 from(dice.in(plan_of(fresh.bounds())), dice.between(-1000, 1000));
    const Ray ray{from, glm::dvec3(points[i], wanted->height) - from};
    ASSERT_NEAR(edited.ray_cast(ray).value().distance, fresh.ray_cast(ray).value().distance, 1e-6);
    const Box2 area = Box2{points[i], points[i]}.grown(i % 64 == 0 ? 300 : 9);
    ASSERT_NEAR(edited.height_range(area, 0).low, fresh.height_range(area, 0).low, 1e-4);
    ASSERT_NEAR(edited.height_range(area, 0).high, fresh.height_range(area, 0).high, 1e-4);
  }
}

/// `slack` allows for an archive's index, which rounds outwards to floats.
void expect_same_ranges(const Terrain& edited, const Terrain& fresh, double slack) {
  const GroundSnapshot ground = edited.data().heightfield->now();
  const GroundSnapshot wanted = fresh.data().heightfield->now();
  const HeightfieldLayout& layout = wanted.field().tiles().layout;
  for (size_t item = 0; item < layout.spans.size(); ++item)
    EXPECT_GE(ground.span(item) + slack, layout.spans[item]);
  for (const TileEntry& entry : fresh.index()) {
    const auto tile = ground.tile(entry.key);
    const auto other = wanted.tile(entry.key);
    GridSpan{{0, 0}, (layout.used_samples(entry.key) - 2) / 16}.each([&](glm::ivec2 block) {
      const HeightRange range = tile->ranges.around(block * 16, 16);
      const HeightRange true_range = other->ranges.around(block * 16, 16);
      ASSERT_EQ(range.empty(), true_range.empty());
      if (range.empty()) return;
      ASSERT_NEAR(range.low, true_range.low, slack) << to_string(entry.key);
      ASSERT_NEAR(range.high, true_range.high, slack) << to_string(entry.key);
    });
  }
}

TEST(EditedGround, AnArrayEqualsOneBuiltAfresh) {
  const Placement placement{.offset = {-300, 4e5, 40}, .scale = {1.3, 0.9, 0.8}};
  for (const glm::ivec2 size : {glm::ivec2(515, 259), {4200, 9}}) {
    Dice dice(size.x);
    TerrainEditor editor(terrain_of(steep_heights(size, 1)).placed(placement));
    for (int i = 0; i < 40; ++i) edit_at_random(editor, dice, true);
    const Terrain fresh = terrain_of(own_heights(editor)).placed(placement);

    EXPECT_EQ(editor.index(), std::vector(fresh.index().begin(), fresh.index().end()));
    EXPECT_EQ(editor.terrain().bounds(), fresh.bounds());
    expect_same_answers(editor, fresh, dice);
    expect_same_ranges(editor.terrain(), fresh, 0);
    for (const TileEntry& entry : fresh.index().first(5)) {
      const HeightBuffers tile = read_height_buffers(editor.terrain(), entry.key);
      const HeightBuffers wanted = read_height_buffers(fresh, entry.key);
      EXPECT_EQ(differences(tile.heights, wanted.heights), 0) << to_string(entry.key);
      EXPECT_EQ(normal_gap(tile, wanted), 0) << to_string(entry.key);
    }
  }
}

TEST(EditedGround, AnArchiveEqualsOneBakedAfreshThoughItsCacheIsTiny) {
  const TempFolder folder;
  const HeightfieldPlace place{.south_west = {5000, -300}, .spacing = {2, 1.5}};
  write_heightfield(folder / "a.talus", steep_heights({770, 300}, 1), place);
  TerrainEditor editor(Terrain::open(folder / "a.talus", {.cache_bytes = 1}));
  Dice dice(7);
  for (int i = 0; i < 40; ++i) edit_at_random(editor, dice, false);
  write_heightfield(folder / "b.talus", own_heights(editor), place);
  const Terrain fresh = Terrain::open(folder / "b.talus");

  expect_same_ranges(editor.terrain(), fresh, 1e-4);
  const std::vector<TileEntry> index = editor.index();
  for (size_t i = 0; i < index.size(); ++i) {
    const TileEntry& wanted = fresh.index()[i];
    EXPECT_EQ(std::tie(index[i].lowest, index[i].highest, index[i].count),
              std::tie(wanted.lowest, wanted.highest, wanted.count));
    // A fresh bake's error is itself a bound, which the span of the heights may beat.
    EXPECT_GE(index[i].error * 1.0001, std::min(wanted.error, wanted.highest - wanted.lowest));
    const BufferOptions options{.y_up = i % 2 == 0};
    const HeightBuffers tile = read_height_buffers(editor.terrain(), wanted.key, options);
    const HeightBuffers other = read_height_buffers(fresh, wanted.key, options);
    EXPECT_EQ(differences(tile.heights, other.heights), 0) << to_string(wanted.key);
    EXPECT_LE(normal_gap(tile, other), wanted.key.level == 2 ? 0 : 5) << to_string(wanted.key);
  }
}

TEST(EditedGround, ASmoothHillAddsLittleToTheErrors) {
  const TempFolder folder;
  write_heightfield(folder / "a.talus", Grid<float>(513, 129, 5));
  TerrainEditor editor(Terrain::open(folder / "a.talus"));
  editor.raise({{250, 60}, 50}, 20);
  write_heightfield(folder / "b.talus", own_heights(editor));
  const Terrain fresh = Terrain::open(folder / "b.talus");
  EXPECT_GT(fresh.index()[0].error, 0.02);
  EXPECT_NEAR(editor.index()[0].error, fresh.index()[0].error, 1e-6);
  Dice dice(1);
  expect_same_answers(editor, fresh, dice);
}

TEST(EditedGround, OtherThreadsSeeAllOfAnEditOrNone) {
  const Terrain terrain = painted_terrain_of(Grid<float>(300, 40, 0));
  std::vector<glm::dvec2> points;
  for (int i = 0; i < 300; ++i) points.emplace_back(246 + i % 21, 15 + i % 11);
  std::atomic<int> editing = 2;
  const auto lift = [&] {
    for (int i = 0; i < 40; ++i) {
      TerrainEditor(terrain).raise({{256, 20}, 15, 1}, 1);
      TerrainEditor(terrain).paint({{256, 20}, 4, 1}, i % 3);
    }
    --editing;
  };
  const auto ask = [&] {
    std::vector<double> heights(points.size());
    do {
      terrain.heights(points, heights);
      ASSERT_EQ(std::ranges::count(heights, heights[0]), std::ssize(heights));
      ASSERT_GE(terrain.height({256, 20}), heights[0]);
      ASSERT_EQ(terrain.ground({256, 20})->smooth_normal.z, 1);
      ASSERT_GE(terrain.ray_cast({{250, 20, 100}, {0.1, 0, -1}}).value().position.z,
                heights[0] - 1e-6);
    } while (editing > 0);
  };
  {
    const std::array threads{std::jthread(ask), std::jthread(lift), std::jthread(lift)};
    ask();
  }
  EXPECT_EQ(terrain.height({256, 20}), 80);
}

}  // namespace
}  // namespace talus::testing
