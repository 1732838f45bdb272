

#include "archive/working_copy.h"
#include "formats/imagery_layout.h"
#include "formats/world_tile.h"
#include "runtime/fixtures/patch_checks.h"
#include "runtime/physics/scenes.h"
#include "support/heightfield.h"
#include "talus/runtime/edits.h"
#include "talus/runtime/imagery.h"
#include "talus/runtime/instances.h"
#include "talus/runtime/paint_weights.h"
#include "talus/runtime/patch_sources.h"
#include "talus/runtime/polygons.h"
#include "talus/runtime/splat.h"
#include "talus/runtime/world.h"

namespace talus::testing {
namespace {

Terrain placed_painted() { return Terrain::open(painted_archive()).placed(far_and_stretched); }

TEST(PaintWeights, BlendTheSplatmapsSamples) {
  const Terrain terrain = placed_painted();
  const Splatmaps stored = Splatmaps::open(painted_archive()).value();
  const std::array tiles{stored.read({1, 0, 0}).value(), stored.read({1, 1, 0}).value()};
  const auto weight = [&](size_t layer, int x, int y) {
    return tiles[x / 256].weight(layer, x % 256, y) / 255.0;
  };
  std::vector<glm::dvec2> points;
  std::vector<float> singly;
  int mixed = 0;
  for (int x = 0; x < 299; ++x) {
    const int y = x % 20;
    points.emplace_back(far_and_stretched.to_world({500000.5 + 2 * x, 5200001.0 + 2 * y, 0}));
    std::vector<float> weights = paint_weights(terrain, points.back());
    ASSERT_EQ(weights.size(), terrain.height(points.back()) ? 4U : 0U);
    for (size_t i = 0; i < weights.size(); ++i) {
      EXPECT_NEAR(weights[i],
                  0.375 * (weight(i, x, y) + weight(i, x, y + 1)) +
                      0.125 * (weight(i, x + 1, y) + weight(i, x + 1, y + 1)),
                  1e-6);
    }
    weights.resize(4, NAN);
    mixed += std::ranges::max(weights) < 0.99 ? 1 : 0;
    singly.insert(singly.end(), weights.begin(), weights.end());
  }
  EXPECT_GT(mixed, 5);
  points.emplace_back(0, 0);
  singly.resize(singly.size() + 4, NAN);
  std::vector<float> batch(singly.size());
  paint_weights(terrain, points, batch);
  EXPECT_THAT(batch, ::testing::Pointwise(::testing::NanSensitiveFloatEq(), singly));
  batch.pop_back();
  EXPECT_THAT(error_of([&] { paint_weights(terrain, points, batch); }),
              ::testing::HasSubstr("need 1200 weights"));
}

TEST(PaintWeights, OnMeshTilesGoToTheMaterialThere) {
  const TempFolder folder;
  write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  const Terrain terrain = Terrain::open(folder / "m.talus");
  EXPECT_THAT(paint_weights(terrain, mesh_square.low + 10.0), ::testing::ElementsAre(0, 1));
  EXPECT_TRUE(paint_weights(terrain, mesh_square.low + 90.0).empty());
}

TEST(PaintWeights, RaysCollisionAndSplatmapsAllSeeAPaintEdit) {
  const Terrain terrain = placed_painted();
  const glm::dvec2 point = far_and_stretched.to_world({500400, 5200020, 0});
  ASSERT_LT(paint_weights(terrain, point).at(3), 0.5);
  const Splatmaps splatmaps = Splatmaps::open(terrain).value();
  TerrainEditor(terrain).paint({.centre = point, .radius = 20, .hardness = 1}, 3);
  EXPECT_THAT(paint_weights(terrain, point), ::testing::ElementsAre(0, 0, 0, 1));
  EXPECT_EQ(terrain.ray_cast({{point, 5000}, {1e-4, 0, -1}}).value().material, 3);
  EXPECT_THAT(collision_mesh(terrain, {point, point}).materials, ::testing::ElementsAre(3, 3));
  EXPECT_EQ(splatmaps.read({1, 0, 0})->weight(3, 200, 10), 255);
  EXPECT_EQ(splatmaps.read({0, 0, 0})->weight(3, 100, 5), 255);
  EXPECT_FALSE(splatmaps.read({1, 0, 1}));
  EXPECT_EQ(splatmaps.root().low, glm::dvec2(terrain.bounds().low));
}

TEST(PlacedLayers, InstancesMoveWithTheTerrainAndAreFoundByBox) {
  const Terrain terrain = placed_painted();
  const Instances own = Instances::open(painted_archive()).value();
  const Instances placed = Instances::open(terrain).value();
  const TileEntry& tile = placed.tiles().at(0);
  std::vector<Instance> all = own.read(tile.key);
  ASSERT_GT(all.size(), 10U);
  EXPECT_EQ(own.within(own.root()), all);
  for (Instance& instance : all) {
    instance.position = far_and_stretched.to_world(instance.position);
    EXPECT_NEAR(instance.position.z, terrain.height(instance.position).value(), 0.002);
    EXPECT_TRUE(tile_box(placed.root(), tile.key).contains(instance.position));
    EXPECT_NEAR(std::clamp<double>(instance.position.z, tile.lowest, tile.highest),
                instance.position.z, 0.001);
  }
  EXPECT_EQ(placed.read(tile.key), all);
  for (const Instance& middle : all) {
    const Box2 box{middle.position, middle.position + 20.0};
    std::vector<Instance> inside = all;
    std::erase_if(inside,
                  [&](const Instance& instance) { return !box.contains(instance.position); });
    EXPECT_EQ(placed.within(box), inside);
  }
  EXPECT_TRUE(placed.within({}).empty());
  EXPECT_FALSE(Instances::open(terrain_of(Grid<float>(2, 2))));
}

TEST(PlacedLayers, InstancesStandOnEditedGroundAndNotOverHoles) {
  const Terrain terrain = placed_painted();
  const Instances instances = Instances::open(terrain).value();
  const glm::dvec3 foot = instances.within(instances.root()).at(3).position;
  const Box2 spot{foot, foot};
  TerrainEditor editor(terrain);
  editor.dig({.centre = foot, .radius = 12, .depth = 5});
  EXPECT_NEAR(instances.within(spot).at(0).position.z, terrain.height(foot).value(), 0.002);
  EXPECT_LT(instances.within(spot).at(0).position.z, foot.z - 3);
  editor.cut_hole({.centre = foot, .radius = 5});
  EXPECT_TRUE(instances.within(spot).empty());
}

TEST(PlacedLayers, PolygonsMoveWithTheTerrain) {
  const Polygons own = Polygons::open(painted_archive()).value();
  const Polygons placed = Polygons::open(placed_painted()).value();
  const Box3& bounds = own.nodes()[0].bounds;
  EXPECT_EQ(placed.nodes()[0].bounds.high, far_and_stretched.to_world(bounds.high));
  const PolygonTile tile = own.read(own.nodes().back());
  ASSERT_FALSE(tile.shapes.empty());
  for (const PolygonShape& shape : tile.shapes) {
    glm::dvec2 point(0);
    for (const uint32_t corner : tile.indices_of(shape).first(3))
      point += tile.positions[corner] / 3.0;
    EXPECT_EQ(placed.feature_at(far_and_stretched.to_world({point, 0})),
              own.feature_at(point).value());
    EXPECT_FALSE(placed.feature_at(point));
  }
}

/// A placed heightfield over 0 to 100 m, with one tile of another layer.
Terrain placed_with(const std::filesystem::path& archive, Layer layer, const std::string& details,
                    const Bytes& tile) {
  write_heightfield(archive, Grid<float>(101, 101));
  WorkingCopy working_copy(archive, {.job = layer, .frame = Frame::local});
  const std::vector packed{working_copy.pack(layer, {.edge = 1, .highest = 10, .count = 1}, tile)};
  working_copy.put_cell({}, {}, packed);
  LayerInfo& info = working_copy.layer(layer);
  info.root = info.extent = {{0, 0}, {100, 100}};
  info.details = details;
  working_copy.publish();
  return Terrain::open(archive).placed(far_and_stretched);
}

TEST(PlacedLayers, WhatIsBuiltMovesWithTheTerrain) {
  const WorldTile stored{.origin = {10, 20, 0},
                         .meshes = {{.positions = {{0, 0, 0}, {10, 0, 10}, {0, 10, 0}},
                                     .normals = std::vector(3, glm::normalize(glm::vec3(-1, 0, 1))),
                                     .uvs = std::vector<glm::vec2>(3),
                                     .indices = {0, 1, 2}}},
                         .edges = {{.width = 4, .points = {{10, 20, 0}, {20, 20, 10}}}}};
  const TempFolder folder;
  const std::vector<WorldMaterial> materials{{.name = "primary"}};
  const World world =
      World::open(placed_with(folder / "a.talus", Layer::world, encode_world_details(materials),
                              encode_world_tile(stored)))
          .value();
  const WorldTile tile = world.read({});
  const glm::dvec3 top = far_and_stretched.to_world({20, 20, 10});
  const std::vector<glm::vec3>& corners = tile.meshes.at(0).positions;
  EXPECT_LT(glm::distance(tile.origin + glm::dvec3(corners.at(1)), top), 0.002);
  EXPECT_NEAR(glm::dot(tile.meshes[0].normals[0], glm::normalize(corners[1] - corners[0])), 0,
              0.02);
  EXPECT_LT(glm::distance(world.edges().at(0).points.at(1), top), 0.002);
  EXPECT_EQ(world.tiles().at(0).highest, top.z);
  EXPECT_EQ(world.root().size(), glm::dvec2(150, 75));
}

TEST(PlacedLayers, ImageryMovesWithTheTerrain) {
  const TempFolder folder;
  const Terrain terrain =
      placed_with(folder / "a.talus", Layer::imagery, encode_imagery_details({}), {1});
  const Imagery imagery = Imagery::open(terrain).value();
  EXPECT_EQ(imagery.extent(), plan_of(terrain.bounds()));
  EXPECT_EQ(imagery.box({}), imagery.extent());
  const glm::dvec2 point = far_and_stretched.to_world({75, 25, 0});
  EXPECT_EQ(imagery.key_at(point, 1), (TileKey{1, 1, 0}));
  EXPECT_EQ(imagery.to_pixel(point, {}), glm::dvec2(192, 192));
}

TEST(EditedGround, LengthensTheRangesOfItsNeighboursToo) {
  const std::array terrains{terrain_of(Grid<float>(129, 129)),
                            terrain_of(Grid<float>(33, 65)).placed({.offset = {128, 32, 0}})};
  const std::array sources{HeightfieldSource(terrains[0], terrains),
                           HeightfieldSource(terrains[1], terrains)};
  std::array selectors{PatchSelector({.patch_quads = 4}), PatchSelector({.patch_quads = 4})};
  const auto select = [&] {
    for (const int i : {0, 1})
      selectors[i].select(sources[i], {.eye = {100, 60, 9}, .lod_factor = 1});
    const Drawing west = drawing_of(selectors[0], sources[0]);
    EXPECT_EQ(west.open_sides() + open_sides_between(west, drawing_of(selectors[1], sources[1])),
              0);
    return selectors[1].ranges()[2];
  };
  const double flat = select();
  TerrainEditor(terrains[0]).raise({.centre = {90, 90}, .radius = 4}, 30);
  for (const Terrain& terrain : terrains) TerrainEditor(terrain).dig({.centre = {128, 70}});
  EXPECT_GT(select(), flat + 30);
  EXPECT_EQ(terrains[0].bounds().high.z, 30);
  EXPECT_NEAR(terrains[0].ray_cast({{0, 90, 29}, {1, 0, 0}}).value().position.x, 90, 1);
}

}  // namespace
}  // namespace talus::testing
