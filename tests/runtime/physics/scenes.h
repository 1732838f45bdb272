#pragma once

#include <cmath>
#include <filesystem>
#include <glm/geometric.hpp>
#include <vector>

#include "runtime/fixtures/ground.h"
#include "support/fixtures.h"
#include "talus/runtime/collision.h"

/// What the tests of physics share.
namespace talus::testing {

inline const Placement far_and_stretched{.offset = {4e5, -7e6, 900}, .scale = {1.5, 0.75, 0.5}};

/// Four tiles of steep ground with a hole of 3 x 3 samples, one of them on a tile's border.
inline Grid<float> holed_heights() {
  Grid<float> heights = steep_heights({300, 270}, 3);
  for (int i = 0; i < 9; ++i) heights(254 + i % 3, 100 + i / 3) = NAN;
  return heights;
}

/// An archive with every local layer, made by the first release.
inline std::filesystem::path painted_archive() { return "tests/fixtures/0.1/local.talus"; }

/// Flat ground at 400 m. Over it, west of the tiles' border, are a ceiling at 405 m with a roof at
/// 406 m, and on the border itself a wall that faces east.
inline MeshPlan shed_plan() {
  const auto at = [](double x, double y, double z) {
    return glm::dvec3(mesh_square.low + glm::dvec2(x, y), z);
  };
  return {.tiles = whole_level(1),
          .height = [](glm::dvec2) { return 400.0; },
          .built = {{at(100, 100, 405), at(100, 140, 405), at(140, 100, 405)},
                    {at(100, 100, 406), at(140, 100, 406), at(100, 140, 406)},
                    {at(192, 100, 400), at(192, 140, 400), at(192, 100, 440)}}};
}

/// Hills on four small tiles of the globe, either side of the antimeridian.
inline MeshPlan antimeridian_plan() {
  return {.frame = Frame::globe,
          .tiles = {{12, 0, 3072}, {12, 0, 3073}, {12, 8191, 3072}, {12, 8191, 3073}},
          .height = [](glm::dvec2 p) {
            return 300 + 200 * std::sin(std::remainder(p.x - 180, 360) * 90) * std::cos(p.y * 70);
          }};
}

inline std::vector<Triangle> triangles_in(const CollisionMesh& mesh) {
  std::vector<Triangle> triangles(mesh.indices.size() / 3);
  for (size_t i = 0; i < mesh.indices.size(); ++i) {
    triangles[i / 3][i % 3] = mesh.origin + glm::dvec3(mesh.positions.at(mesh.indices[i]));
  }
  return triangles;
}

/// As long as the triangle's area.
inline glm::dvec3 area_vector(const Triangle& t) {
  return glm::cross(t[1] - t[0], t[2] - t[0]) / 2.0;
}

}  // namespace talus::testing
