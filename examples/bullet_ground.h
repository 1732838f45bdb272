// Keeps a Bullet world's static ground equal to a talus::CollisionStream's pieces.
#pragma once

#include <BulletCollision/CollisionShapes/btHeightfieldTerrainShape.h>
#include <btBulletDynamicsCommon.h>
#include <talus/runtime/collision.h>

#include <map>
#include <memory>

inline btVector3 to_bullet(const glm::dvec3& v) {
  return {static_cast<btScalar>(v.x), static_cast<btScalar>(v.y), static_cast<btScalar>(v.z)};
}

/// The shape reads `grid.heights` where they are, so the grid must outlive it.
inline std::unique_ptr<btHeightfieldTerrainShape> heightfield_shape(
    const talus::CollisionHeightfield& grid, bool flip_quad_edges = true) {
  // Bullet's own diagonal runs from north-west to south-east. Flipped, it is talus's.
  constexpr int z_is_up = 2;
  auto shape = std::make_unique<btHeightfieldTerrainShape>(grid.size.x, grid.size.y,
                                                           grid.heights.data(), grid.lowest,
                                                           grid.highest, z_is_up, flip_quad_edges);
  shape->setLocalScaling(to_bullet({grid.spacing, 1}));
  return shape;
}

/// Bullet puts a heightfield's own origin in the middle of its box, heights included.
inline glm::dvec3 heightfield_centre(const talus::CollisionHeightfield& grid) {
  return grid.origin +
         glm::dvec3(glm::dvec2(grid.size - 1) * grid.spacing, double{grid.lowest} + grid.highest) /
             2.0;
}

/// One piece as a static body in a world, for as long as this object lives.
class BulletPiece {
 public:
  BulletPiece(btCollisionWorld& world, std::shared_ptr<const talus::CollisionPiece> piece,
              const glm::dvec3& origin)
      : world_(world), piece_(std::move(piece)) {
    // Bullet's heightfields have no holes, so a piece with one comes with triangles too.
    const talus::CollisionMesh& mesh = piece_->mesh;
    if (mesh.empty()) {
      shape_ = heightfield_shape(piece_->heightfield);
    } else {
      btIndexedMesh part;
      part.m_numTriangles = static_cast<int>(mesh.indices.size() / 3);
      part.m_triangleIndexBase = reinterpret_cast<const unsigned char*>(mesh.indices.data());
      part.m_triangleIndexStride = 3 * sizeof(uint32_t);
      part.m_numVertices = static_cast<int>(mesh.positions.size());
      part.m_vertexBase = reinterpret_cast<const unsigned char*>(mesh.positions.data());
      part.m_vertexStride = sizeof(glm::vec3);
      part.m_vertexType = PHY_FLOAT;
      triangles_.addIndexedMesh(part);
      shape_ = std::make_unique<btBvhTriangleMeshShape>(&triangles_, true);
    }
    const glm::dvec3 place = mesh.empty() ? heightfield_centre(piece_->heightfield) : mesh.origin;
    body_ = std::make_unique<btRigidBody>(0, nullptr, shape_.get());
    body_->getWorldTransform().setOrigin(to_bullet(place - origin));
    world_.addCollisionObject(body_.get(), btBroadphaseProxy::StaticFilter,
                              btBroadphaseProxy::AllFilter ^ btBroadphaseProxy::StaticFilter);
  }
  BulletPiece(const BulletPiece&) = delete;
  BulletPiece& operator=(const BulletPiece&) = delete;
  ~BulletPiece() { world_.removeCollisionObject(body_.get()); }

 private:
  btCollisionWorld& world_;
  std::shared_ptr<const talus::CollisionPiece> piece_;
  btTriangleIndexVertexArray triangles_;
  std::unique_ptr<btCollisionShape> shape_;
  std::unique_ptr<btRigidBody> body_;
};

class BulletGround {
 public:
  /// Bullet counts in floats, so its (0, 0, 0) is put at `origin`, near the action. The world must
  /// outlive this object.
  BulletGround(btCollisionWorld& world, const glm::dvec3& origin)
      : world_(world), origin_(origin) {}

  void apply(const talus::CollisionUpdate& update) {
    for (const talus::TileKey key : update.left) pieces_.erase(key);
    for (const auto& piece : update.changed) {
      pieces_.erase(piece->key);
      pieces_.try_emplace(piece->key, world_, piece, origin_);
    }
    for (const auto& piece : update.arrived)
      pieces_.try_emplace(piece->key, world_, piece, origin_);
    // A body that sleeps would stay in the air over a new crater.
    if (update.changed.empty() && update.left.empty()) return;
    for (int i = 0; i < world_.getNumCollisionObjects(); ++i)
      world_.getCollisionObjectArray()[i]->activate();
  }

 private:
  btCollisionWorld& world_;
  glm::dvec3 origin_;
  std::map<talus::TileKey, BulletPiece> pieces_;
};
