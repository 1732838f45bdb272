#include "geometry/mesh/collapse.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "geometry/mesh/mesh_distance.h"
#include "sheets.h"

namespace talus::testing {
namespace {

void collapse_within(EditableMesh& mesh, const LatticeRect& borders, float limit) {
  collapse_edges(mesh, borders, limit / 4, std::array{FaceGoal{0, limit}});
}

/// A closed four-sided spike, of another material.
void add_spike(EditableMesh& mesh, const glm::ivec3& foot, int size) {
  const auto first = static_cast<uint32_t>(mesh.vertices.size());
  for (const glm::ivec3 corner : {glm::ivec3(0), {size, 0, 0}, {0, size, 0}, {1, 1, size}})
    mesh.vertices.push_back(foot + corner);
  mesh.normals.resize(mesh.vertices.size(), 1);
  for (uint32_t i = 0; i < 3; ++i)
    mesh.faces.push_back({{first + i, first + (i + 1) % 3, first + 3}, 1});
  mesh.faces.push_back({{first, first + 1, first + 2}, 1, EditableFace::underside});
}

EditableMesh level_ground() {
  LatticeMesh mesh = rolling_ground(1, 0);
  for (glm::ivec3& vertex : mesh.vertices) vertex.z = 0;
  return editable_of(mesh);
}

RC_GTEST_PROP(SquaredDistance, IsTheLeastOverAFineGridOnTheTriangle, ()) {
  const auto point = [] { return glm::dvec3{pick(-50, 50), pick(-50, 50), pick(-50, 50)}; };
  const SpaceTriangle triangle{point(), point(), point()};
  const glm::dvec3 from = 2.0 * point();
  const auto& [a, b, c] = triangle;
  RC_PRE(glm::cross(b - a, c - a) != glm::dvec3(0));
  constexpr int steps = 40;
  double nearest = INFINITY;
  for (int i = 0; i <= steps; ++i) {
    for (int k = 0; i + k <= steps; ++k) {
      const glm::dvec3 on = a + ((b - a) * double(i) + (c - a) * double(k)) / double{steps};
      nearest = std::min(nearest, glm::distance(from, on));
    }
  }
  const double found = std::sqrt(squared_distance(from, triangle));
  RC_ASSERT(found <= nearest + 1e-9);
  RC_ASSERT(found >= nearest - std::max(glm::length(b - a), glm::length(c - a)) / steps);
}

RC_GTEST_PROP(Collapse, KeepsASheetWholeAndItsBorders, ()) {
  const LatticeMesh mesh = rolling_ground(pick(0, 9999), 100);
  const auto limit = static_cast<float>(pick(100, 2000));
  EditableMesh editable = editable_of(mesh);
  collapse_within(editable, ground_area, limit);
  const Triangles triangles = triangles_of(editable);
  RC_ASSERT(triangles.size() < mesh.faces.size());
  RC_ASSERT(flaw_in_sheet(triangles, ground_area) == std::string());
  RC_ASSERT(all_face_up(triangles));
  RC_ASSERT(corners_on_sides(triangles, ground_area) ==
            corners_on_sides(triangles_of(mesh), ground_area));
  RC_ASSERT(editable.error() > 0.F);
  RC_ASSERT(editable.error() <= 2 * limit);
}

TEST(Collapse, StopsAtTheNumberOfFacesThatIsAskedFor) {
  EditableMesh editable = editable_of(rolling_ground(1, 100));
  collapse_edges(editable, ground_area, 1, std::array{FaceGoal{100, 5000}, FaceGoal{40, 2}});
  EXPECT_EQ(editable.faces.size(), 100U);
}

TEST(Collapse, DropsASmallPartOnlyNearOtherGroundAndCountsIt) {
  const auto has_spike = [](const EditableMesh& mesh) {
    return std::ranges::count(mesh.faces, 1, &EditableFace::material) > 0;
  };
  EditableMesh near = level_ground();
  add_spike(near, {4000, 4000, 50}, 100);
  collapse_within(near, ground_area, 400);
  EXPECT_FALSE(has_spike(near));
  EXPECT_GE(near.error(), 150);

  EditableMesh far = level_ground();
  add_spike(far, {4000, 4000, 2000}, 100);
  collapse_within(far, ground_area, 400);
  EXPECT_TRUE(has_spike(far));
}

TEST(MeshDistance, FindsTheMiddleOfAHoleThatWasClosedAndOfOneThatWasMade) {
  // A frame round a square hole of 600 steps, and a lid over it all.
  EditableMesh frame{{{0, 0, 0},
                      {1000, 0, 0},
                      {1000, 1000, 0},
                      {0, 1000, 0},
                      {100, 300, 0},
                      {700, 300, 0},
                      {700, 900, 0},
                      {100, 900, 0}},
                     std::vector<uint16_t>(8, 1)};
  for (uint32_t i = 0; i < 4; ++i) {
    frame.faces.push_back({{i, (i + 1) % 4, 4 + i}});
    frame.faces.push_back({{(i + 1) % 4, 4 + (i + 1) % 4, 4 + i}});
  }
  EditableMesh lid = frame;
  lid.faces[0].corners = {0, 1, 2};
  lid.faces[1].corners = {0, 2, 3};
  for (size_t i = 2; i < 8; ++i) lid.faces[i].corners[0] = no_index;
  EditableMesh closed = lid;
  measure_deviations(closed, frame, TriangleTree(frame), 10);
  EXPECT_GE(closed.error(), 300);
  EXPECT_LE(closed.error(), 335);

  for (size_t i = 2; i < 8; ++i) lid.faces[i].corners = {0, 1, 2};
  measure_deviations(frame, lid, TriangleTree(lid), 10);
  EXPECT_GE(frame.error(), 300);
  EXPECT_LE(frame.error(), 335);
}

}  // namespace
}  // namespace talus::testing
