#include "bullet_ground.h"
#include "runtime/fixtures/loading.h"
#include "runtime/physics/scenes.h"
#include "talus/runtime/edits.h"

// The example's own code, with Bullet as the judge of what the collision data means.
namespace talus::testing {
namespace {

struct BulletScene {
  explicit BulletScene(const Terrain& terrain)
      : origin(terrain.bounds().centre()),
        stream(terrain, {.executor = load_at_once, .piece_size = 32}) {
    world.setGravity({0, 0, -9.81F});
  }

  void load(const CollisionFocus& focus) {
    for (bool settled = false; !settled;) {
      const CollisionUpdate& update = stream.update({&focus, 1});
      ground.apply(update);
      settled = update.settled;
    }
  }

  [[nodiscard]] std::optional<RayHit> cast(const glm::dvec3& from, const glm::dvec3& to) const {
    btCollisionWorld::ClosestRayResultCallback result(to_bullet(from - origin),
                                                      to_bullet(to - origin));
    world.rayTest(result.m_rayFromWorld, result.m_rayToWorld, result);
    if (!result.hasHit()) return std::nullopt;
    const btVector3& n = result.m_hitNormalWorld;
    return RayHit{.distance = result.m_closestHitFraction * glm::distance(from, to),
                  .normal = {n.x(), n.y(), n.z()}};
  }

  /// Of 300 rays down into `area`, half of them slanted: how many Bullet and talus differ on.
  [[nodiscard]] int rays_that_differ(const Box2& area) const {
    const Box3 bounds = stream.terrain().bounds();
    Dice dice(6);
    int differ = 0;
    for (int i = 0; i < 300; ++i) {
      const glm::dvec3 from(dice.in(area), bounds.high.z + 1);
      const glm::dvec3 to(i % 2 == 0 ? glm::dvec2(from) : dice.in(area), bounds.low.z - 1);
      const auto theirs = cast(from, to);
      const auto ours = stream.terrain().ray_cast({from, to - from, glm::distance(from, to)});
      const bool same = ours && theirs ? std::abs(ours->distance - theirs->distance) < 0.002 &&
                                             glm::distance(ours->normal, theirs->normal) < 0.002
                                       : !ours && !theirs;
      differ += same ? 0 : 1;
    }
    return differ;
  }

  glm::dvec3 origin;
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher{&configuration};
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world{&dispatcher, &broadphase, &solver, &configuration};
  CollisionStream stream;
  BulletGround ground{world, origin};
};

TEST(Bullet, ItsRaysMeetAHeightfieldAndMissItsHolesAsOursDo) {
  const Terrain terrain = terrain_of(holed_heights()).placed(far_and_stretched);
  const glm::dvec2 hole = far_and_stretched.to_world({255, 101, 0});
  BulletScene scene(terrain);
  scene.load({hole, 60});
  EXPECT_EQ(scene.rays_that_differ({hole - 40.0, hole + 40.0}), 0);
  EXPECT_FALSE(scene.cast({hole, 1000}, {hole, 800}));
  EXPECT_TRUE(scene.cast({hole + 5.0, 1000}, {hole + 5.0, 800}));
}

TEST(Bullet, ItsRaysMeetMeshTilesAsOursDo) {
  const TempFolder folder;
  write_mesh_terrain(folder / "m.talus", local_mesh_plan());
  BulletScene scene(Terrain::open(folder / "m.talus"));
  scene.load({mesh_square.centre(), 300});
  EXPECT_EQ(scene.rays_that_differ(mesh_square), 0);
}

TEST(Bullet, ItsOwnDiagonalIsTheWrongOne) {
  const Terrain terrain = terrain_of(steep_heights({40, 30}, 1), {2, 3});
  const CollisionHeightfield grid = collision_heightfield(terrain, plan_of(terrain.bounds()));
  for (const bool flip_quad_edges : {true, false}) {
    const auto shape = heightfield_shape(grid, flip_quad_edges);
    btRigidBody body(0, nullptr, shape.get());
    BulletScene scene(terrain);
    body.getWorldTransform().setOrigin(to_bullet(heightfield_centre(grid) - scene.origin));
    scene.world.addRigidBody(&body);
    const int differ = scene.rays_that_differ(plan_of(terrain.bounds()));
    EXPECT_TRUE(flip_quad_edges ? differ == 0 : differ > 250) << differ;
  }
}

TEST(Bullet, ABallRestsOnTheGroundAndWakesToRollIntoACrater) {
  const Terrain terrain = terrain_of(Grid<float>(100, 100, 7)).placed(far_and_stretched);
  btSphereShape sphere(0.5);
  btRigidBody ball(1, nullptr, &sphere, {0.1F, 0.1F, 0.1F});
  ball.setDamping(0.4F, 0.7F);
  ball.getWorldTransform().setOrigin({4, 1, 2});
  BulletScene scene(terrain);
  scene.world.addRigidBody(&ball);
  const glm::dvec2 middle = scene.origin;
  const auto come_to_rest = [&] {
    scene.load({middle, 30});
    for (int step = 0; step < 3000 && ball.isActive(); ++step)
      scene.world.stepSimulation(1.0F / 60, 0);
    EXPECT_FALSE(ball.isActive());
    const btVector3& at = ball.getWorldTransform().getOrigin();
    const glm::dvec3 centre = scene.origin + glm::dvec3(at.x(), at.y(), at.z());
    const GroundPoint below = terrain.ground(centre).value();
    EXPECT_NEAR((centre.z - below.height) * below.sharp_normal.z, 0.5, 0.02);
    return centre;
  };
  const glm::dvec3 before = come_to_rest();
  TerrainEditor(terrain).dig({.centre = middle, .radius = 10, .depth = 4});
  const glm::dvec3 after = come_to_rest();
  EXPECT_LT(after.z, before.z - 3.5);
  EXPECT_LT(glm::distance(glm::dvec2(after), middle), 2);
}

}  // namespace
}  // namespace talus::testing
