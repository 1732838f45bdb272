#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "archive/working_copy.h"
#include "core/files.h"
#include "core/globe.h"
#include "formats/quantized_mesh.h"
#include "formats/splat_tile.h"
#include "runtime/fixtures/ground.h"
#include "support/fixtures.h"
#include "support/heightfield.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

TEST(Terrain, BilinearBlendsAllFourSamplesAndExactFollowsTheDiagonal) {
  const Terrain saddle = Terrain::from_heights(std::array<float, 4>{0, 8, 4, 0}, {2, 2}, {10, 10});
  EXPECT_DOUBLE_EQ(saddle.bilinear_height({5, 5}).value(), 3);
  EXPECT_DOUBLE_EQ(saddle.bilinear_height({7.5, 2.5}).value(), 4.75);
  EXPECT_DOUBLE_EQ(saddle.height({5, 5}).value(), 0);
  EXPECT_DOUBLE_EQ(saddle.height({7.5, 2.5}).value(), 4);
}

TEST(Terrain, SmoothNormalsAreThoseOfTheCurveAcrossTileBorders) {
  Grid<float> bowl(300, 300);
  for (int y = 0; y < 300; ++y) {
    for (int x = 0; x < 300; ++x) bowl(x, y) = static_cast<float>(x * x - 2 * y * y) / 512;
  }
  const Terrain terrain = terrain_of(bowl, {2, 1}).placed({.scale = {1, 1, 3}});
  Dice dice(2);
  for (int i = 0; i < 100; ++i) {
    const glm::dvec2 p = dice.in({{506, 253}, {518, 259}});
    const glm::dvec3 expected = glm::normalize(glm::dvec3(-3 * p.x / 1024, 12 * p.y / 512, 1));
    EXPECT_LT(glm::distance(terrain.ground(p).value().smooth_normal, expected), 1e-9);
  }
}

TEST(Terrain, MeshTilesGiveSmoothNormalsAndMaterials) {
  const TempFolder folder;
  write_mesh_terrain(folder / "a.talus", {.tiles = whole_level(1), .height = [](glm::dvec2 p) {
                                            return 0.5 * (p.x - mesh_square.low.x);
                                          }});
  const Terrain terrain = Terrain::open(folder / "a.talus");
  const GroundPoint west = terrain.ground(mesh_square.low + 50.0).value();
  EXPECT_GT(glm::dot(west.smooth_normal, glm::normalize(glm::dvec3(-0.5, 0, 1))), 0.9998);
  EXPECT_EQ(terrain.materials().at(west.material).name, "west");
  EXPECT_EQ(terrain.materials().at(terrain.ground(mesh_square.high - 50.0).value().material).name,
            "east");
}

TEST(Terrain, AHeightfieldsMaterialIsItsStrongestLayerAndStalePaintIsReported) {
  const TempFolder folder;
  const auto path = folder / "a.talus";
  const HeightfieldLayout layout = write_heightfield(path, Grid<float>(20, 20, 5));
  EXPECT_EQ(Terrain::open(path).ground({3, 3}).value().material, -1);
  {
    SplatTile tile{{{257, 257, 200}, {257, 257, 55}}};
    std::swap(tile.layers[0](7, 3), tile.layers[1](7, 3));
    WorkingCopy working_copy(path, {.job = Layer::splat});
    working_copy.put_cell({}, {},
                          std::array{working_copy.pack(Layer::splat, {}, encode_splat_tile(tile))});
    LayerInfo& layer = working_copy.layer(Layer::splat);
    layer.root = layout.root();
    layer.details =
        encode_splat_details(std::vector<Material>{{.name = "grass"}, {.name = "rock"}});
    working_copy.publish();
  }
  const Terrain painted = Terrain::open(path);
  EXPECT_EQ(painted.materials().at(painted.ground({7.2, 2.8}).value().material).name, "rock");
  EXPECT_EQ(painted.materials().at(painted.ground({3, 7}).value().material).name, "grass");
  EXPECT_THAT(painted.warnings(), ::testing::IsEmpty());

  write_heightfield(path, Grid<float>(20, 20, 6));
  EXPECT_THAT(Terrain::open(path).warnings(),
              ::testing::ElementsAre(HasSubstr("splat layer is stale")));
}

TEST(Terrain, SeveralStandSideBySide) {
  const Terrain tile = terrain_of(Grid<float>(11, 11, 2));
  const std::array terrains{tile, tile.placed({.offset = {10, 0, 5}})};
  EXPECT_EQ(terrain_at(terrains, {3, 3}), terrains.data());
  EXPECT_EQ(terrain_at(terrains, {10, 3}), &terrains[1]);
  EXPECT_EQ(terrain_at(terrains, {21, 3}), nullptr);
  EXPECT_NEAR(ray_cast(terrains, {{19, 5, 12}, {-1, 0, -1}}).value().position.x, 14, 1e-9);
  EXPECT_NEAR(ray_cast(terrains, {{9, 5, 4}, {-1, 0, -1}}).value().position.x, 7, 1e-9);
}

TEST(Terrain, RefusesWhatCannotBeGround) {
  const std::array<float, 4> four{};
  EXPECT_THAT(error_of([&] { (void)Terrain::from_heights(four, {4, 1}); }), HasSubstr("from 2"));
  EXPECT_THAT(error_of([&] { (void)Terrain::from_heights(four, {3, 2}); }), HasSubstr("4 heights"));
  EXPECT_THAT(error_of([&] { (void)Terrain::from_heights(four, {2, 2}, {0, 1}); }),
              HasSubstr("spacing"));
  EXPECT_THAT(error_of([&] { (void)terrain_of(Grid<float>(2, 2, INFINITY)); }), HasSubstr("NaN"));
  EXPECT_THAT(
      error_of([&] { (void)Terrain::from_heights(four, {2, 2}).placed({.scale = {1, -1, 1}}); }),
      HasSubstr("above zero"));
  const TempFolder folder;
  write_heightfield(folder / "a.talus", Grid<float>(2, 2));
  EXPECT_THAT(error_of([&] { (void)Terrain::open(folder / "a.talus", {.surface = Layer::mesh}); }),
              HasSubstr("talus cook"));
}

TEST(Terrain, AnArrayOfHolesHasNoGround) {
  const Terrain terrain = terrain_of(Grid<float>(300, 3, NAN));
  EXPECT_FALSE(terrain.height({1, 1}));
  EXPECT_FALSE(terrain.ray_cast({{1, 1, 5}, {1, 0, -1}}));
  EXPECT_TRUE(terrain.height_range({{0, 0}, {300, 3}}, 0).empty());
}

using RealDataTerrain = RealData;

TEST_F(RealDataTerrain, AnotherProgramsFolderAnswersAsItsTrianglesDo) {
  const TempFolder folder;
  const Bytes bytes = read_file(data("qmesh/cesium/tile.terrain"));
  write_file(folder / "0/0/0.terrain", bytes);
  write_file(folder / "0/1/0.terrain", read_file(data("qmesh/cesium/tile.32bitIndices.terrain")));
  folder.write("layer.json",
               R"({"tilejson": "2.1.0", "format": "quantized-mesh-1.0", "scheme": "tms",
      "tiles": ["{z}/{x}/{y}.terrain"], "bounds": [0, -90, 180, 90],
      "available": [[{"startX": 0, "startY": 0, "endX": 1, "endY": 0}]]})");
  const MeshTile tile = decode_mesh_tile(bytes);
  const std::vector<glm::dvec3> p = vertex_positions(tile, globe::root());
  std::vector<Triangle> triangles;
  for (size_t i = 0; i < tile.indices.size(); i += 3) {
    triangles.push_back({p[tile.indices[i]], p[tile.indices[i + 1]], p[tile.indices[i + 2]]});
  }
  const Terrain terrain = Terrain::open(folder.path());
  Dice dice(1);
  for (int i = 0; i < 300; ++i) {
    const glm::dvec2 point = dice.in(globe::root());
    EXPECT_NEAR(terrain.height(point).value(),
                height_on(*top_triangle(triangles, point), point).value(), 1e-6);
    EXPECT_TRUE(terrain.ground({point.x + 180, point.y}));
  }
}

/// Hills either side of the antimeridian, in tiles of level 9.
class GlobeQueries : public ::testing::Test {
 protected:
  static MeshPlan plan() {
    return {.frame = Frame::globe,
            .tiles = {{9, 1023, 200}, {9, 0, 200}},
            .height =
                [](glm::dvec2 p) {
                  return 900 + 800 * std::sin(p.y * 40) * std::cos(glm::radians(p.x) * 2000);
                },
            .extent = Box2{{179, -20.5}, {181, -18.5}}};
  }

  TempFolder folder;
  std::vector<Triangle> triangles = write_mesh_terrain(folder / "a.talus", plan());
  Terrain terrain = Terrain::open(folder / "a.talus");
  Box2 fine{tile_box(globe::root(), {9, 1023, 200}).low,
            tile_box(globe::root(), {9, 1024, 200}).high};
  Dice dice{4};
};

TEST_F(GlobeQueries, HeightsComeFromTheDeepestTileOnAnyTurn) {
  for (int i = 0; i < 200; ++i) {
    const glm::dvec2 p = dice.in(fine);
    const glm::dvec2 wrapped(std::remainder(p.x, 360.0), p.y);
    const double expected = height_on(*top_triangle(triangles, wrapped), wrapped).value();
    EXPECT_NEAR(terrain.height(p).value(), expected, 1e-5);
    EXPECT_NEAR(terrain.height(p - glm::dvec2(720, 0)).value(), expected, 1e-5);
    const HeightRange range = terrain.height_range(Box2{p, p}.grown(0.2));
    EXPECT_TRUE(range.low <= expected && expected <= range.high);
  }
  EXPECT_TRUE(terrain.height({180, fine.centre().y}));
  EXPECT_TRUE(terrain.height({179.2, -18.6})) << "a parent serves where it has no child";
  EXPECT_FALSE(terrain.height({10, 10})) << "filler beyond the data is not ground";
}

TEST_F(GlobeQueries, NormalsAreEastNorthAndUp) {
  const glm::dvec2 p = fine.low + fine.size() * glm::dvec2(0.21, 0.43);
  const glm::dvec2 step = 0.1 / globe::degree_size(p.y);
  const GroundPoint ground = terrain.ground(p).value();
  const glm::dvec3 expected(ground.height - terrain.height({p.x + step.x, p.y}).value(),
                            ground.height - terrain.height({p.x, p.y + step.y}).value(), 0.1);
  EXPECT_LT(glm::distance(ground.sharp_normal, glm::normalize(expected)), 1e-5);
  EXPECT_GT(glm::dot(ground.smooth_normal, ground.sharp_normal), 0.95);
}

TEST_F(GlobeQueries, RaysMeetTheGroundThatHeightsDescribe) {
  const Terrain tall = terrain.placed({.offset = {0, 0, -50}, .scale = {1, 1, 2}});
  for (int i = 0; i < 40; ++i) {
    const glm::dvec3 from = to_ecef({dice.in(fine), i % 4 == 0 ? 3e7 : 4000});
    const glm::dvec3 toward = to_ecef({dice.in(fine.grown(-0.05)), 0}) - from;
    const RayHit hit = tall.ray_cast({from, toward}).value();
    EXPECT_NEAR(tall.height(hit.ground).value(), hit.ground.z, 0.002);
    for (int step = 1; step < 50; ++step) {
      const glm::dvec3 before = from_ecef(glm::mix(hit.position, from, step / 50.0));
      EXPECT_GT(before.z, tall.height(before).value());
    }
  }
  EXPECT_FALSE(terrain.line_of_sight(to_ecef({180, -19, 5000}), to_ecef({170, -19, 5000})))
      << "the Earth's curve is in the way";
  EXPECT_TRUE(terrain.line_of_sight(to_ecef({180, -19, 5000}), to_ecef({179, -19, 5000})));
  EXPECT_TRUE(terrain.ray_cast({{0, 0, 7e6}, {0, 0, -1}})) << "at the pole";
  EXPECT_TRUE(terrain.ray_cast({{0, 0, 0}, {1, 1, 1}})) << "from the centre";
  EXPECT_THAT(error_of([&] { (void)terrain.placed({.offset = {1, 0, 0}}); }),
              HasSubstr("only in z"));
}

}  // namespace
}  // namespace talus::testing
