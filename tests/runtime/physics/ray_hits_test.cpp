#include "runtime/physics/scenes.h"

namespace talus::testing {
namespace {

/// Checks random rays, from above and below, against the plain triangles of the ground.
void expect_true_normals(const Terrain& terrain, std::vector<Triangle> triangles) {
  for (Triangle& triangle : triangles) {
    for (glm::dvec3& corner : triangle) corner = terrain.placement().to_world(corner);
  }
  Dice dice(2);
  int hits = 0;
  for (int i = 0; i < 90; ++i) {
    const Box2 plan = plan_of(terrain.bounds());
    const glm::dvec3 from(dice.in(plan), terrain.bounds().centre().z + (i % 2 == 0 ? 70 : -70));
    const glm::dvec3 to(i % 3 == 0 ? glm::dvec2(from) : dice.in(plan), terrain.bounds().centre().z);
    const std::optional<RayHit> hit = terrain.ray_cast({from, to - from});
    if (!hit) continue;
    ++hits;
    const auto met = std::ranges::find_if(triangles, [&](const Triangle& triangle) {
      return std::abs(height_on(triangle, hit->position).value_or(NAN) - hit->position.z) < 1e-5;
    });
    ASSERT_NE(met, triangles.end());
    const glm::dvec3 normal = glm::normalize(area_vector(*met));
    EXPECT_LT(glm::distance(hit->normal, glm::dot(normal, to - from) < 0 ? normal : -normal), 1e-6);
    EXPECT_EQ(hit->material, terrain.ground(hit->position)->material);
  }
  EXPECT_GT(hits, 40);
}

TEST(RayHits, HaveTheNormalOfAHeightfieldsTriangle) {
  const Grid<float> heights = steep_heights({40, 30}, 1);
  expect_true_normals(terrain_of(heights, {2, 3}).placed(far_and_stretched),
                      triangles_of(heights, {2, 3}));
}

TEST(RayHits, HaveTheNormalAndMaterialOfAMeshsTriangle) {
  const TempFolder folder;
  const std::vector<Triangle> triangles = write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  expect_true_normals(Terrain::open(folder / "m.talus").placed(far_and_stretched), triangles);
}

TEST(RayHits, OnTheRimOfAHoleHaveTheNormalOfTheGroundBesideIt) {
  const std::vector<float> heights{0, 1, NAN, 0, 1, NAN};
  const auto hit = Terrain::from_heights(heights, {3, 2}).ray_cast({{1, 0.5, 9}});
  EXPECT_LT(glm::distance(hit.value().normal, glm::normalize(glm::dvec3(-1, 0, 1))), 1e-12);
}

TEST(RayHits, MeetWallsAndCeilingsWhileHeightsAnswerFromTheTop) {
  const TempFolder folder;
  write_mesh_terrain(folder / "shed.talus", shed_plan());
  const Terrain shed = Terrain::open(folder / "shed.talus");
  const glm::dvec3 inside(mesh_square.low + 110.0, 402);
  EXPECT_NEAR(shed.height(inside).value(), 406, 1e-9);
  EXPECT_GT(shed.ground(inside)->smooth_normal.z, 0.99);

  const RayHit ceiling = shed.ray_cast({inside, {0, 0, 1}}).value();
  EXPECT_NEAR(ceiling.distance, 3, 1e-9);
  EXPECT_DOUBLE_EQ(ceiling.normal.z, -1);
  EXPECT_EQ(shed.materials().at(ceiling.material).name, "west");
  const RayHit wall = shed.ray_cast({inside, {1, 0, 0}}).value();
  EXPECT_NEAR(wall.distance, 82, 1e-6);
  EXPECT_DOUBLE_EQ(wall.normal.x, -1);
  EXPECT_EQ(shed.materials().at(wall.material).name, "east");
  EXPECT_FALSE(shed.line_of_sight(inside, inside + glm::dvec3(90, 0, 0)));
}

TEST(RayHits, OnTheGlobeAreSquareToTheGroundInEcef) {
  const TempFolder folder;
  write_mesh_terrain(folder / "globe.talus", antimeridian_plan());
  const Terrain globe = Terrain::open(folder / "globe.talus").placed({.scale = {1, 1, 3}});
  Dice dice(4);
  const auto on_ground = [&](glm::dvec2 p) { return to_ecef({p, globe.height(p).value()}); };
  for (int i = 0; i < 20; ++i) {
    const glm::dvec2 point = dice.in({{179.97, 45.01}, {180.03, 45.08}});
    const glm::dvec3 from = to_ecef({point + 0.002, 4000});
    const RayHit hit = globe.ray_cast({from, on_ground(point) - from}).value();
    const glm::dvec3 across = glm::cross(on_ground(point + glm::dvec2(1e-6, 0)) - on_ground(point),
                                         on_ground(point + glm::dvec2(0, 1e-6)) - on_ground(point));
    EXPECT_LT(glm::distance(hit.normal, glm::normalize(across)), 1e-5);
    EXPECT_EQ(hit.material, globe.ground(point)->material);
  }
}

}  // namespace
}  // namespace talus::testing
