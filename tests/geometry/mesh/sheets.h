#pragma once

#include <rapidcheck.h>

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "geometry/mesh/editable_mesh.h"

/// Ground for the tests of geometry/mesh, and measures of it that share no code with what they
/// test.
namespace talus::testing {

using Triangle = std::array<glm::ivec3, 3>;
using Triangles = std::vector<Triangle>;
using PointSet = std::set<std::array<int, 3>>;

/// The ground that `rolling_ground` covers.
inline constexpr LatticeRect ground_area{{0, 0}, {8000, 8000}};

/// Any number from `low` to `high`, however small RapidCheck's size still is.
[[nodiscard]] int pick(int low, int high);

/// Hills about 600 steps high, on an uneven grid of 8 x 8 quads with random diagonals. Each vertex
/// is up to `roughness` steps off them. All coordinates are even, so each edge has a middle.
[[nodiscard]] LatticeMesh rolling_ground(int seed, int roughness);

/// Each triangle has three vertices of its own.
[[nodiscard]] LatticeMesh soup_of(const Triangles& triangles);
[[nodiscard]] Triangles flat_rectangle(const LatticeRect& rect, int height);
[[nodiscard]] EditableMesh editable_of(const LatticeMesh& mesh);

/// For a LatticeMesh or a EditableMesh.
template <class Mesh>
[[nodiscard]] Triangles triangles_of(const Mesh& mesh) {
  Triangles triangles;
  for (const auto& face : mesh.faces) {
    const auto [a, b, c] = face.corners;
    triangles.push_back({mesh.vertices.at(a), mesh.vertices.at(b), mesh.vertices.at(c)});
  }
  return triangles;
}

[[nodiscard]] int64_t twice_plan_area(const Triangles& triangles);
[[nodiscard]] bool all_face_up(const Triangles& triangles);
/// The corners that lie in `rect`, which may be a line.
[[nodiscard]] PointSet corners_in(const Triangles& triangles, const LatticeRect& rect);
[[nodiscard]] PointSet corners_on_sides(const Triangles& triangles, const LatticeRect& rect);

/// Empty if the triangles cover `rect` once, edge to edge. Otherwise says what is wrong: a crack, a
/// T-junction and a repeat each leave an edge that no other face runs back along.
[[nodiscard]] std::string flaw_in_sheet(const Triangles& triangles, const LatticeRect& rect);

/// The lowest and highest of source minus face, over the whole face. Both include zero.
[[nodiscard]] Deviation true_deviation(const Triangle& face, const Triangles& source);
/// The most steps by which the source lies outside what any face's deviation claims.
[[nodiscard]] float understatement(const EditableMesh& editable, const Triangles& source);
/// What holding deviations as floats may lose.
inline constexpr float float_slack = 0.01F;

}  // namespace talus::testing
