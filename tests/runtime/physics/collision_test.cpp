#include <map>

#include "runtime/physics/scenes.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

const Box2 everywhere{glm::dvec2(-INFINITY), glm::dvec2(INFINITY)};

/// The mesh has ground at random points of `area` just where the terrain has, and as high.
void expect_same_ground(const Terrain& terrain, const CollisionMesh& mesh, const Box2& area) {
  const std::vector<Triangle> triangles = triangles_in(mesh);
  Dice dice(8);
  int holes = 0;
  for (int i = 0; i < 200; ++i) {
    const glm::dvec2 point = dice.in(area);
    const Triangle* top = top_triangle(triangles, point);
    ASSERT_EQ(top != nullptr, terrain.height(point).has_value());
    holes += top == nullptr ? 1 : 0;
    if (top != nullptr) {
      EXPECT_NEAR(*height_on(*top, point), *terrain.height(point), 1e-4);
    }
  }
  EXPECT_GT(holes, 0);
  EXPECT_LT(holes, 150);
}

TEST(Collision, AHeightfieldHasTheSamplesRoundTheArea) {
  const Grid<float> heights = holed_heights();
  const Terrain terrain = terrain_of(heights, {2, 2}).placed(far_and_stretched);
  const auto world = [](double x, double y) {
    return far_and_stretched.to_world({2 * x, 2 * y, 0});
  };
  const CollisionHeightfield grid =
      collision_heightfield(terrain, {world(250.5, 98), world(260, 258.2)});
  ASSERT_EQ(grid.size, glm::ivec2(11, 162));
  EXPECT_EQ(glm::dvec2(grid.origin), glm::dvec2(world(250, 98)));
  EXPECT_EQ(grid.spacing, glm::dvec2(3, 1.5));
  EXPECT_TRUE(grid.has_holes);
  EXPECT_TRUE(grid.materials.empty());
  HeightRange range;
  for (int i = 0; i < 11 * 162; ++i) {
    const double expected = 900 + 0.5 * heights(250 + i % 11, 98 + i / 11);
    EXPECT_THAT(grid.origin.z + grid.heights[i], ::testing::NanSensitiveDoubleNear(expected, 2e-6));
    range.add(grid.heights[i]);
  }
  EXPECT_EQ(range.low, grid.lowest);
  EXPECT_EQ(range.high, grid.highest);
  EXPECT_FLOAT_EQ(grid.lowest, -grid.highest);

  EXPECT_EQ(collision_heightfield(terrain, everywhere).size, glm::ivec2(300, 270));
  EXPECT_EQ(collision_heightfield(terrain, {world(299, 269), world(299, 269)}).size, glm::ivec2(2));
  for (const Box2& bare : {Box2{}, Box2{{NAN, 0}, {1, 1}}, Box2{world(-9, 0), world(-1, 5)},
                           Box2{world(254, 100), world(256, 102)}}) {
    EXPECT_TRUE(collision_heightfield(terrain, bare).empty());
    EXPECT_TRUE(collision_mesh(terrain, bare).empty());
  }
}

TEST(Collision, AHeightfieldsTrianglesAreItsGroundWithoutHoles) {
  const Terrain terrain = terrain_of(holed_heights()).placed(far_and_stretched);
  const Box2 area{far_and_stretched.to_world({250, 96, 0}),
                  far_and_stretched.to_world({262, 106, 0})};
  const CollisionMesh mesh = collision_mesh(terrain, area);
  EXPECT_EQ(mesh.positions.size(), 13U * 11 - 9);
  for (const Triangle& triangle : triangles_in(mesh)) EXPECT_GT(area_vector(triangle).z, 0);
  expect_same_ground(terrain, mesh, area);
}

TEST(Collision, MeshTilesAreCutToTheAreaAndWelded) {
  const TempFolder folder;
  write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  const Terrain terrain = Terrain::open(folder / "m.talus").placed(far_and_stretched);
  const Box2 area = plan_of(terrain.bounds()).grown(-17.3);
  const CollisionMesh mesh = collision_mesh(terrain, area);
  expect_same_ground(terrain, mesh, area);
  const std::vector<Triangle> triangles = triangles_in(mesh);
  ASSERT_EQ(mesh.materials.size(), triangles.size());
  const double divide = terrain.bounds().centre().x;
  for (size_t i = 0; i < triangles.size(); ++i) {
    for (const glm::dvec3& corner : triangles[i]) EXPECT_TRUE(area.grown(1e-4).contains(corner));
    if (std::abs(triangles[i][0].x - divide) < 80) continue;
    EXPECT_EQ(terrain.materials().at(mesh.materials[i]).name,
              triangles[i][0].x < divide ? "west" : "east");
  }

  // Across four whole tiles, only sides on the area's own outline belong to one triangle.
  MeshPlan plain = local_mesh_plan();
  plain = {.tiles = whole_level(1), .height = plain.height};
  write_mesh_terrain(folder / "plain.talus", plain);
  const CollisionMesh welded =
      collision_mesh(Terrain::open(folder / "plain.talus"), mesh_square.grown(-50));
  std::map<std::pair<uint32_t, uint32_t>, int> uses;
  for (size_t i = 0; i < welded.indices.size(); ++i) {
    ++uses[std::minmax(welded.indices[i], welded.indices[i % 3 == 2 ? i - 2 : i + 1])];
  }
  for (const auto& [side, count] : uses) {
    const glm::vec3 middle =
        glm::abs(welded.positions[side.first] + welded.positions[side.second]) / 2.0F;
    EXPECT_EQ(count, std::max(middle.x, middle.y) > 141.999 ? 1 : 2);
  }
}

TEST(Collision, WallsAndCeilingsKeepTheSideThatTheyFace) {
  const TempFolder folder;
  write_mesh_terrain(folder / "shed.talus", shed_plan());
  const Terrain shed = Terrain::open(folder / "shed.talus");
  // The wall is on this area's eastern side.
  const Box2 area{mesh_square.low + 90.0, mesh_square.low + glm::dvec2(192, 150)};
  glm::dvec3 facing_down(0);
  glm::dvec3 all(0);
  for (const Triangle& triangle : triangles_in(collision_mesh(shed, area))) {
    all += area_vector(triangle);
    if (area_vector(triangle).z < 0) facing_down += area_vector(triangle);
  }
  EXPECT_NEAR(facing_down.z, -800, 0.01);
  EXPECT_NEAR(all.z, 102 * 60, 0.01);
  EXPECT_GE(all.x, 799.99);
}

TEST(Collision, MeshTilesCanBeSampledAsAHeightfield) {
  const TempFolder folder;
  write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  const Terrain terrain = Terrain::open(folder / "m.talus");
  EXPECT_THAT(error_of([&] { (void)collision_heightfield(terrain, everywhere); }),
              HasSubstr("Give a spacing"));
  const CollisionHeightfield grid = collision_heightfield(terrain, everywhere, 5);
  ASSERT_EQ(grid.size, glm::ivec2(78));
  EXPECT_TRUE(grid.has_holes);
  for (int i = 0; i < 78 * 78; i += 7) {
    const auto ground =
        terrain.ground(glm::dvec2(grid.origin) + glm::dvec2(glm::ivec2(i % 78, i / 78)) * 5.0);
    EXPECT_THAT(grid.origin.z + grid.heights[i],
                ::testing::NanSensitiveDoubleNear(ground ? ground->height : NAN, 1e-5));
    EXPECT_EQ(grid.materials[i], ground ? ground->material : -1);
  }
  EXPECT_THAT(error_of([&] { (void)collision_heightfield(terrain, everywhere, 0.01); }),
              HasSubstr("smaller boxes"));
  for (const double spacing : {0.0, -1.0, double{NAN}}) {
    EXPECT_THAT(error_of([&] { (void)collision_heightfield(terrain, everywhere, spacing); }),
                HasSubstr("above zero"));
  }
}

TEST(Collision, SamplingAddsNoHolesBeyondAnEdgeThatLiesOnItsLattice) {
  for (int samples = 2; samples < 30; ++samples) {
    const Terrain terrain = terrain_of(Grid<float>(samples, samples), {0.1, 0.1})
                                .placed({.offset = {0.3, 5200000.1, 0}});
    const CollisionHeightfield grid = collision_heightfield(terrain, everywhere, 0.1);
    EXPECT_EQ(grid.size, glm::ivec2(samples));
    EXPECT_FALSE(grid.has_holes);
  }
}

TEST(Collision, OnTheGlobeTrianglesFollowTheCurveAcrossTheAntimeridian) {
  const TempFolder folder;
  write_mesh_terrain(folder / "globe.talus", antimeridian_plan());
  const Terrain globe = Terrain::open(folder / "globe.talus");
  const CollisionMesh mesh = collision_mesh(globe, {{179.99, 45.03}, {180.01, 45.05}});
  double plan = 0;
  for (const Triangle& triangle : triangles_in(mesh)) {
    const glm::dvec3 middle = from_ecef((triangle[0] + triangle[1] + triangle[2]) / 3.0);
    EXPECT_NEAR(middle.z, globe.height(middle).value(), 0.004);
    plan +=
        glm::dot(area_vector(triangle), to_ecef(middle + glm::dvec3(0, 0, 1)) - to_ecef(middle));
  }
  EXPECT_NEAR(plan, 1575.9 * 2222.7, 1500);
  // Longitudes wrap, as they do for heights.
  for (const double turns : {-1080.0, 720.0}) {
    const CollisionMesh again =
        collision_mesh(globe, {{179.99 + turns, 45.03}, {180.01 + turns, 45.05}});
    EXPECT_EQ(again.indices.size(), mesh.indices.size());
    EXPECT_LT(glm::distance(again.origin, mesh.origin), 1e-3);
  }
  EXPECT_THAT(error_of([&] { (void)collision_mesh(globe, everywhere); }),
              HasSubstr("smaller boxes"));
  EXPECT_THAT(error_of([&] { (void)collision_heightfield(globe, everywhere, 1); }),
              HasSubstr("no flat grid"));
}

}  // namespace
}  // namespace talus::testing
