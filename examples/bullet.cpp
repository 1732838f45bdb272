// Rolls a ball over a terrain in Bullet, with collision loaded round the ball. On a heightfield,
// a crater opens under it.
//
//   talus sample hills.tif && talus bake hills.tif -o hills.talus && bullet hills.talus

#include <talus/runtime/edits.h>

#include <cstdio>
#include <thread>

#include "bullet_ground.h"

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::puts("usage: bullet TERRAIN.talus");
    return 2;
  }
  const talus::Terrain terrain = talus::Terrain::open(argv[1]);
  const glm::dvec2 middle = terrain.bounds().centre();
  const std::optional<double> height = terrain.height(middle);
  if (terrain.table().frame != talus::Frame::local || !height) {
    throw talus::Error("this example needs a local terrain with ground in its middle.");
  }
  const glm::dvec3 origin(middle, *height);

  constexpr btScalar radius = 0.5;
  btSphereShape sphere(radius);
  btVector3 inertia;
  sphere.calculateLocalInertia(1, inertia);
  btRigidBody ball(1, nullptr, &sphere, inertia);
  ball.getWorldTransform().setOrigin({0, 0, 2});
  ball.setDamping(0.3F, 0.6F);

  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broadphase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
  world.setGravity({0, 0, -9.81F});
  world.addRigidBody(&ball);

  talus::CollisionStream collision(terrain);
  BulletGround ground(world, origin);
  const auto ball_position = [&] {
    const btVector3& at = ball.getWorldTransform().getOrigin();
    return origin + glm::dvec3(at.x(), at.y(), at.z());
  };
  for (int step = 0; step < 1200;) {
    const glm::dvec2 place = ball_position();
    const talus::CollisionFocus focus{place, 50};
    const talus::CollisionUpdate& update = collision.update({&focus, 1});
    ground.apply(update);
    if (!update.failed.empty()) throw talus::Error(update.failed[0].message);
    // Nothing may move before the ground under it is there. A game would draw a frame meanwhile.
    if (!update.settled) std::this_thread::yield();
    if (!collision.ready({place, 5})) continue;

    world.stepSimulation(1.0F / 60, 0);
    if (++step == 120 && terrain.surface() == talus::Layer::height) {
      talus::TerrainEditor(terrain).dig({.centre = place, .radius = 12, .depth = 6});
      // With no frames to pace it, this loop would outrun the new ground.
      for (bool settled = false; !settled; std::this_thread::yield()) {
        const talus::CollisionUpdate& dug = collision.update({&focus, 1});
        ground.apply(dug);
        settled = dug.settled;
      }
    }
  }

  const glm::dvec3 end = ball_position();
  const std::optional<talus::GroundPoint> below = terrain.ground(end);
  if (!below) throw talus::Error("the ball has left the ground.");
  std::printf("the ball is at %.3f %.3f %.3f, %.3f m from the ground\n", end.x, end.y, end.z,
              (end.z - below->height) * below->sharp_normal.z);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
