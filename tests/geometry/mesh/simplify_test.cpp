#include "geometry/mesh/simplify.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "geometry/mesh/removal_rounds.h"
#include "sheets.h"

namespace talus::testing {
namespace {

/// Borders that touch no vertex, and so lock none.
const LatticeRect no_borders = ground_area.grown(1);

void assert_same_sheet_and_borders(const EditableMesh& editable, const Triangles& source) {
  const Triangles triangles = triangles_of(editable);
  RC_ASSERT(flaw_in_sheet(triangles, ground_area) == std::string());
  RC_ASSERT(all_face_up(triangles));
  RC_ASSERT(corners_on_sides(triangles, ground_area) == corners_on_sides(source, ground_area));
}

RC_GTEST_PROP(Simplify, KeepsItsBordersAndStaysWithinTheLimit, ()) {
  const LatticeMesh mesh = rolling_ground(pick(0, 9999), pick(0, 60));
  const auto limit = static_cast<float>(pick(40, 300));
  EditableMesh editable = editable_of(mesh);
  simplify_within(editable, ground_area, limit);
  RC_ASSERT(editable.faces.size() < mesh.faces.size());
  assert_same_sheet_and_borders(editable, triangles_of(mesh));
  RC_ASSERT(editable.error() <= limit);
  RC_ASSERT(understatement(editable, triangles_of(mesh)) <= float_slack);
}

RC_GTEST_PROP(Simplify, NoHoleOrMaterialChangesItsArea, ()) {
  LatticeMesh mesh = rolling_ground(pick(0, 9999), 20);
  const int first_of_north = pick(32, 96);
  for (int i = first_of_north; i < 128; ++i) mesh.faces.at(i).material = 1;
  mesh.faces.erase(mesh.faces.begin() + pick(0, 127));
  const auto area_of = [](EditableMesh whole, uint16_t material) {
    std::erase_if(whole.faces, [&](const EditableFace& face) { return face.material != material; });
    return twice_plan_area(triangles_of(whole));
  };
  EditableMesh editable = editable_of(mesh);
  simplify_within(editable, no_borders, 2000);
  RC_ASSERT(editable.faces.size() < mesh.faces.size() / 2);
  RC_ASSERT(area_of(editable, 0) == area_of(editable_of(mesh), 0));
  RC_ASSERT(area_of(editable, 1) == area_of(editable_of(mesh), 1));
}

TEST(Simplify, APlaneComesDownToTwoTriangles) {
  LatticeMesh mesh = rolling_ground(1, 0);
  for (glm::ivec3& vertex : mesh.vertices) vertex.z = vertex.x / 2 - vertex.y;
  EditableMesh editable = editable_of(mesh);
  simplify_within(editable, no_borders, 1);
  EXPECT_EQ(editable.faces.size(), 2U);
  EXPECT_EQ(flaw_in_sheet(triangles_of(editable), ground_area), "");
}

TEST(Simplify, ASpikeStaysUnderALimitBelowItsHeightAndGoesUnderAWideOne) {
  LatticeMesh mesh = rolling_ground(1, 0);
  for (glm::ivec3& vertex : mesh.vertices) vertex.z = 0;
  mesh.vertices[40].z = 100;
  const auto highest_within = [&](float limit) {
    EditableMesh editable = editable_of(mesh);
    simplify_within(editable, ground_area, limit);
    return std::ranges::max(editable.vertices, {}, [](const glm::ivec3& p) { return p.z; }).z;
  };
  EXPECT_EQ(highest_within(99), 100);
  EXPECT_EQ(highest_within(300), 0);
}

RC_GTEST_PROP(Coarsen, DeviationsStayTrueFromLevelToLevel, (bool tighten)) {
  const LatticeMesh mesh = rolling_ground(pick(0, 9999), pick(0, 60));
  EditableMesh editable = editable_of(mesh);
  const auto first_limit = static_cast<float>(pick(50, 200));
  for (const float limit : {first_limit, 4 * first_limit}) {
    coarsen(editable,
            {.borders = ground_area, .limit = limit, .most_faces = 1000, .tighten = tighten});
    assert_same_sheet_and_borders(editable, triangles_of(mesh));
    RC_ASSERT(editable.error() <= limit);
    RC_ASSERT(understatement(editable, triangles_of(mesh)) <= float_slack);
  }
  RC_ASSERT(editable.faces.size() < mesh.faces.size() * 2 / 3);
}

TEST(Coarsen, OutlinesMoveOnlyToMeetTheBudgetOfFaces) {
  LatticeMesh mesh = rolling_ground(1, 0);
  // The outline becomes a row of teeth.
  for (size_t i = 0; i < mesh.vertices.size(); ++i)
    mesh.vertices[i] += glm::ivec3(i / 9 % 2 * 60, i % 9 % 2 * 60, 0);
  const auto coarsened = [&](size_t most_faces) {
    EditableMesh editable = editable_of(mesh);
    coarsen(editable, {.borders = ground_area.grown(500), .limit = 200, .most_faces = most_faces});
    return editable;
  };
  const EditableMesh unhurried = coarsened(1000);
  EXPECT_EQ(twice_plan_area(triangles_of(unhurried)), twice_plan_area(triangles_of(mesh)));
  EXPECT_GT(unhurried.faces.size(), 20U);

  const EditableMesh pressed = coarsened(20);
  EXPECT_LE(pressed.faces.size(), 20U);
  EXPECT_TRUE(std::ranges::any_of(pressed.faces, [](const EditableFace& face) {
    return face.deviation.shift > 0;
  })) << "a face must own up to an outline that has moved";
}

RC_GTEST_PROP(Overlay, TightensEachDeviationToTheTrueOne, ()) {
  const LatticeMesh mesh = rolling_ground(pick(0, 9999), pick(20, 100));
  const Triangles source = triangles_of(mesh);
  EditableMesh editable = editable_of(mesh);
  RemovalRounds rounds(editable, ground_area, Freedom::none);
  for (int round = 0; round < 6; ++round) rounds.run(1000);
  const auto overstatement = [&](EditableMesh now) {
    now.compact();
    const Triangles faces = triangles_of(now);
    float most = 0;
    for (size_t i = 0; i < faces.size(); ++i) {
      const Deviation truth = true_deviation(faces[i], source);
      const Deviation& claim = now.faces[i].deviation;
      most = std::max({most, truth.low - claim.low, claim.high - truth.high});
    }
    return most;
  };
  RC_PRE(overstatement(editable) > 1);
  rounds.tighten();
  RC_ASSERT(overstatement(editable) <= float_slack);
  editable.compact();
  RC_ASSERT(understatement(editable, source) <= float_slack);
}

TEST(FlatFaces, DissolveIntoTheFaceAlongTheirLongestEdge) {
  const LatticeRect square{{0, 0}, {100, 100}};
  EditableMesh editable{{{0, 0, 0}, {100, 0, 0}, {100, 100, 20}, {0, 100, 0}, {50, 50, 10}},
                        std::vector<uint16_t>(5, 1),
                        {{{0, 1, 4}}, {{4, 1, 2}}, {{0, 4, 2}}, {{0, 2, 3}}}};
  const Triangles before = triangles_of(editable);
  EXPECT_FALSE(all_face_up(before));
  dissolve_flat_faces(editable, square);
  EXPECT_TRUE(all_face_up(triangles_of(editable)));
  EXPECT_EQ(flaw_in_sheet(triangles_of(editable), square), "");
  EXPECT_LE(understatement(editable, before), float_slack);
}

}  // namespace
}  // namespace talus::testing
