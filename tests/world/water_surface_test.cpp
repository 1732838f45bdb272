#include "talus/runtime/water_surface.h"

#include "support/fixtures.h"
#include "support/heightfield.h"
#include "talus/runtime/patch_sources.h"
#include "world/meshes/world_layer.h"

namespace talus {
namespace {

/// A lake and a stream on ground that rises to the east.
std::shared_ptr<const WaterSurface> small_waters(const testing::TempFolder& folder) {
  Grid<float> heights(257, 257);
  for (int y = 0; y < heights.height(); ++y) {
    for (int x = 0; x < heights.width(); ++x) heights(x, y) = 100 + 0.2F * x;
  }
  const auto archive = folder / "a.talus";
  const HeightfieldLayout layout = testing::write_heightfield(archive, heights, {.spacing{2, 2}});
  const auto map = folder.write("map.csv",
                                "WKT\n\"POLYGON((100 100,160 100,160 160,100 160,100 100))\"\n"
                                "\"LINESTRING(20 400,480 400)\"\n");
  const WorldRules rules{.water = WaterRules{{.source = {.path = map.string()}}}};
  Summary summary;
  const InputLog opened;
  WorldPlan plan(rules, Terrain::open(archive), layout, 2, summary, {});
  build_world(plan, archive, opened, {});
  return std::make_shared<WaterSurface>(World::open(archive).value());
}

TEST(WaterSurface, AnswersForLakesAndRiversAndFeedsThePatches) {
  const testing::TempFolder folder;
  const auto water = small_waters(folder);
  const double lake = water->height({130, 130}).value();
  EXPECT_NEAR(lake, 111, 1.5);
  EXPECT_EQ(water->height({101, 159}), lake);
  EXPECT_EQ(water->height({170, 130}), std::nullopt);
  EXPECT_EQ(water->height_near({170, 130}, 11), lake);
  EXPECT_NEAR(water->height({300, 400}).value(), 129.6, 0.05);
  EXPECT_TRUE(water->height_range({{200, 0}, {500, 300}}).empty());

  WaterSource source({.wave_height = 0.1, .reach = 1000, .surface = water});
  const View view = View::perspective({130, 130, 400}, {0, 0, -1}, {0, 1, 0}, 2.5, {500, 500});
  source.follow(view.eye);
  PatchSelector selector;
  int on_the_lake = 0;
  for (const Patch& patch : selector.select(source, view)) {
    const glm::dvec2 corner = source.grid().origin + glm::dvec2(patch.first);
    const Box2 box{corner, corner + static_cast<double>(patch.size)};
    EXPECT_FALSE(water->height_range(box).empty());
    if (!box.contains({130, 130})) continue;
    ++on_the_lake;
    EXPECT_EQ(source.height(patch, glm::dvec2(130) - source.grid().origin), lake);
  }
  EXPECT_EQ(on_the_lake, 1);
}

}  // namespace
}  // namespace talus
