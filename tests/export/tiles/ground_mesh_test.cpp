#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <glm/geometric.hpp>

#include "export/meshes/mesh_pyramid.h"

namespace talus {
namespace {

/// The plane z = x + 2y over 8 by 8 squares.
TerrainMesh sloping_squares() {
  TerrainMesh mesh;
  for (uint32_t y = 0; y <= 8; ++y) {
    for (uint32_t x = 0; x <= 8; ++x) {
      const uint32_t i = 9 * y + x;
      mesh.positions.emplace_back(x, y, x + 2 * y);
      if (x < 8 && y < 8)
        mesh.indices.insert(mesh.indices.end(), {i, i + 1, i + 10, i, i + 10, i + 9});
    }
  }
  return mesh;
}

glm::dvec3 area_vector(const TerrainMesh& mesh, size_t first) {
  const auto corner = [&](size_t i) { return mesh.positions[mesh.indices[first + i]]; };
  return glm::cross(corner(1) - corner(0), corner(2) - corner(0)) / 2.0;
}

RC_GTEST_PROP(TerrainMesh, ClippingKeepsExactlyTheGroundOverTheBox, ()) {
  const auto quarters = [](int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high)) / 4.0;
  };
  const Box2 box{{quarters(0, 16), quarters(0, 16)}, {quarters(17, 33), quarters(17, 33)}};
  const TerrainMesh clipped = clip_mesh(sloping_squares(), box);

  double area = 0;
  for (size_t i = 0; i < clipped.indices.size(); i += 3) {
    RC_ASSERT(area_vector(clipped, i).z > 0);
    area += area_vector(clipped, i).z;
  }
  RC_ASSERT(std::abs(area - box.size().x * box.size().y) < 1e-9);
  for (const glm::dvec3& p : clipped.positions) {
    RC_ASSERT(box.grown(1e-12).contains(p));
    RC_ASSERT(std::abs(p.z - p.x - 2 * p.y) < 1e-9);
  }
}

TEST(TerrainMesh, SkirtsFaceOutwardsAllRound) {
  TerrainMesh mesh = sloping_squares();
  const size_t ground = mesh.indices.size();
  add_skirts(mesh, {{0, 0}, {8, 8}}, 3);

  double area = 0;
  for (size_t i = ground; i < mesh.indices.size(); i += 3) {
    const glm::dvec2 outwards = glm::dvec2(mesh.positions[mesh.indices[i]]) - 4.0;
    EXPECT_GT(glm::dot(glm::dvec2(area_vector(mesh, i)), outwards), 0);
    area += glm::length(area_vector(mesh, i));
  }
  EXPECT_DOUBLE_EQ(area, 4 * 8 * 3);
}

}  // namespace
}  // namespace talus
