// Drives a rigid-body car over an Unreal export, with nothing of talus's own: Assimp reads the
// meshes, GDAL the heights and holes, and Bullet is the physics.
//
//     drive EXPORT < routes.json
//
// Each route is a list of points: metres east, north and up. For each it prints "arrived", "fell",
// "stuck" or "strayed", and where the car ended.
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <btBulletDynamicsCommon.h>
#include <gdal_priv.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

namespace {

namespace fs = std::filesystem;
using Route = std::vector<btVector3>;

/// With a point every half metre.
Route read_route(const nlohmann::json& points) {
  Route route;
  for (const auto& point : points) {
    const btVector3 next(point[0], point[1], point[2]);
    if (route.empty()) route.push_back(next);
    while (route.back().distance(next) > 0.5F)
      route.push_back(route.back() + (next - route.back()).normalized() * 0.5F);
  }
  return route;
}

void add_meshes(const fs::path& file, btTriangleMesh& triangles) {
  Assimp::Importer importer;
  const aiScene* scene = importer.ReadFile(file.string(), aiProcess_PreTransformVertices);
  if (scene == nullptr) throw std::runtime_error(importer.GetErrorString());
  for (const aiMesh* mesh : std::span(scene->mMeshes, scene->mNumMeshes)) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      const auto corner = [&](int i) {
        const aiVector3D& point = mesh->mVertices[face.mIndices[i]];
        return btVector3(point.x, -point.z, point.y);
      };
      triangles.addTriangle(corner(0), corner(1), corner(2));
    }
  }
}

/// The northern row comes first.
std::vector<uint16_t> read_image(const fs::path& file, int width, int height) {
  std::vector<uint16_t> values(static_cast<size_t>(width) * height);
  const GDALDatasetUniquePtr image(GDALDataset::Open(file.c_str()));
  if (!image || image->GetRasterBand(1)->RasterIO(GF_Read, 0, 0, width, height, values.data(),
                                                  width, height, GDT_UInt16, 0, 0) != CE_None)
    throw std::runtime_error("cannot read " + file.string());
  return values;
}

void add_ground_near(const std::vector<Route>& routes, const fs::path& folder,
                     const nlohmann::json& about, btTriangleMesh& triangles) {
  const nlohmann::json& tile = about["tiles"][0];
  const int width = tile["width"];
  const int height = tile["height"];
  const float spacing = about["spacing"];
  const float lowest = about["lowest"];
  const float step = (about["highest"].get<float>() - lowest) / 65535;
  const std::vector<uint16_t> codes = read_image(folder / tile["file"], width, height);
  const std::vector<uint16_t> holes = tile.contains("holes")
                                          ? read_image(folder / tile["holes"], width, height)
                                          : std::vector<uint16_t>(codes.size());
  std::set<std::pair<int, int>> quads;
  const int reach = static_cast<int>(8 / spacing) + 1;
  for (const Route& route : routes) {
    for (size_t i = 0; i < route.size(); i += 8) {
      for (int y = -reach; y <= reach; ++y) {
        for (int x = -reach; x <= reach; ++x) {
          quads.emplace(std::clamp(static_cast<int>(route[i].x() / spacing) + x, 0, width - 2),
                        std::clamp(static_cast<int>(route[i].y() / spacing) + y, 0, height - 2));
        }
      }
    }
  }
  for (const auto& [west, south] : quads) {
    for (const int east_first : {0, 1}) {
      std::vector<btVector3> corners;
      for (const auto& [x, y] : {std::pair(west, south),
                                 {west + east_first, south + 1 - east_first},
                                 {west + 1, south + 1}}) {
        const size_t at = static_cast<size_t>(height - 1 - y) * width + x;
        if (holes[at] == 0)
          corners.emplace_back(x * spacing, y * spacing, lowest + step * codes[at]);
      }
      if (corners.size() == 3) triangles.addTriangle(corners[0], corners[1], corners[2]);
    }
  }
}

/// A saloon car of 1.2 t, 4.2 m long, with 25 cm under its body.
class Car {
 public:
  Car(btDiscreteDynamicsWorld& world, const btVector3& start, const btVector3& ahead)
      : world_(world), caster_(&world) {
    // Its weight lies low.
    shape_.addChildShape(btTransform(btQuaternion::getIdentity(), {0, 0, 0.45F}), &box_);
    btVector3 inertia;
    box_.calculateLocalInertia(mass, inertia);
    body_.setMassProps(mass, inertia);
    const btVector3 right = ahead.cross({0, 0, 1}).normalized();
    const btVector3 up = right.cross(ahead);
    body_.setCenterOfMassTransform(
        btTransform(btMatrix3x3(right, ahead, up).transpose(), start + up * 0.55F));
    body_.setActivationState(DISABLE_DEACTIVATION);
    tuning_.m_suspensionStiffness = 40;
    tuning_.m_suspensionDamping = tuning_.m_suspensionCompression = 4;
    tuning_.m_maxSuspensionForce = 30000;
    vehicle_.setCoordinateSystem(0, 2, 1);
    for (const float front : {1.3F, -1.3F}) {
      for (const float side : {-0.75F, 0.75F})
        vehicle_.addWheel({side, front, 0.2F}, {0, 0, -1}, {1, 0, 0}, 0.36F, 0.3F, tuning_,
                          front > 0);
    }
    world.addRigidBody(&body_);
    world.addVehicle(&vehicle_);
  }
  Car(const Car&) = delete;
  Car& operator=(const Car&) = delete;
  ~Car() {
    world_.removeVehicle(&vehicle_);
    world_.removeRigidBody(&body_);
  }

  [[nodiscard]] const btVector3& place() const { return body_.getCenterOfMassPosition(); }

  void drive_towards(const btVector3& goal) {
    const btVector3 seen = body_.getWorldTransform().invXform(goal);
    const float steering = std::clamp(std::atan(-5.2F * seen.x() / seen.length2()), -0.7F, 0.7F);
    const float speed = (body_.getLinearVelocity() * body_.getWorldTransform().getBasis()).y();
    const float wanted = 8 - 8 * std::abs(steering);
    for (int wheel = 0; wheel < 4; ++wheel) {
      vehicle_.setSteeringValue(wheel < 2 ? steering : 0, wheel);
      vehicle_.applyEngineForce(std::clamp(1000 * (wanted - speed), -1500.0F, 1500.0F), wheel);
    }
  }

 private:
  static constexpr float mass = 1200;

  btDiscreteDynamicsWorld& world_;
  btBoxShape box_{{0.9F, 2.1F, 0.6F}};
  btCompoundShape shape_;
  btRigidBody body_{mass, nullptr, &shape_};
  btDefaultVehicleRaycaster caster_;
  btRaycastVehicle::btVehicleTuning tuning_;
  btRaycastVehicle vehicle_{tuning_, &body_, &caster_};
};

nlohmann::json drive(btDiscreteDynamicsWorld& world, const Route& route) {
  constexpr size_t look_ahead = 9;
  constexpr int steps_a_second = 60;
  Car car(world, route[5], (route[8] - route[2]).normalized());
  const auto ending = [&](const char* outcome) {
    return nlohmann::json{{"outcome", outcome},
                          {"at", {car.place().x(), car.place().y(), car.place().z()}}};
  };
  int idle = 0;
  for (size_t reached = 5; reached + look_ahead < route.size();) {
    car.drive_towards(route[reached + look_ahead]);
    world.stepSimulation(1.0F / steps_a_second, 0);
    if (++idle > 8 * steps_a_second) return ending("stuck");
    for (size_t next = reached + 1; next < reached + look_ahead && next < route.size(); ++next) {
      if (car.place().distance(route[next]) >= car.place().distance(route[reached])) continue;
      reached = next;
      idle = 0;
    }
    if (car.place().z() < route[reached].z() - 1) return ending("fell");
    if (car.place().distance(route[reached]) > 6) return ending("strayed");
  }
  return ending("arrived");
}

nlohmann::json drive_all(const fs::path& folder, const nlohmann::json& listed) {
  std::vector<Route> routes;
  std::ranges::transform(listed, std::back_inserter(routes), read_route);
  const auto about = nlohmann::json::parse(std::ifstream(folder / "import.json"));
  btTriangleMesh triangles;
  add_ground_near(routes, folder, about, triangles);
  for (const auto& feature : about["features"]) {
    const std::string part = feature.value("part", "");
    if (part == "roads" || part == "buildings") add_meshes(folder / feature["gltf"], triangles);
  }
  btBvhTriangleMeshShape shape(&triangles, false);
  btRigidBody scenery(0, nullptr, &shape);
  btDefaultCollisionConfiguration settings;
  btCollisionDispatcher dispatcher(&settings);
  btDbvtBroadphase broad_phase;
  btSequentialImpulseConstraintSolver solver;
  btDiscreteDynamicsWorld world(&dispatcher, &broad_phase, &solver, &settings);
  world.setGravity({0, 0, -9.81F});
  world.addRigidBody(&scenery);
  auto endings = nlohmann::json::array();
  for (const Route& route : routes) endings.push_back(drive(world, route));
  return endings;
}

}  // namespace

int main(int count, char** arguments) {
  try {
    if (count != 2) throw std::runtime_error("usage: drive EXPORT < routes.json");
    GDALAllRegister();
    std::cout << drive_all(arguments[1], nlohmann::json::parse(std::cin)) << '\n';
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
