#include "geometry/mesh/repair.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "geometry/mesh/seams.h"
#include "sheets.h"

namespace talus::testing {
namespace {

RepairCounts repair_all(LatticeMesh& mesh, double gap = 1.75) {
  return repair(mesh, {.gap = gap, .keep = ground_area, .count = ground_area});
}

/// Splits every `nth` triangle in the middle of its first edge, and leaves its neighbour whole.
Triangles with_t_junctions(const Triangles& sound, size_t nth) {
  Triangles triangles = sound;
  for (size_t i = 0; i < sound.size(); i += nth) {
    const auto& [a, b, c] = sound[i];
    triangles[i] = {a, (a + b) / 2, c};
    triangles.push_back({(a + b) / 2, b, c});
  }
  return triangles;
}

/// Moves each triangle's corners by up to a step along each axis, but for those on the outline.
Triangles with_gaps(Triangles triangles, int seed) {
  std::mt19937 random(seed);
  for (Triangle& triangle : triangles) {
    for (glm::ivec3& corner : triangle) {
      if (!ground_area.grown(-1).contains(corner)) continue;
      for (int axis = 0; axis < 3; ++axis) corner[axis] += static_cast<int>(random() % 3) - 1;
    }
  }
  return triangles;
}

/// Two corners that `with_gaps` has parted are at most the root of 12 apart.
constexpr double widest_made_gap = 3.5;

TEST(Facing, TellsGroundFromUndersidesWallsAndLines) {
  EXPECT_EQ(facing_of({0, 0, 0}, {1, 0, 0}, {0, 1, 50}), Facing::up);
  EXPECT_EQ(facing_of({0, 0, 0}, {0, 1, 50}, {1, 0, 0}), Facing::down);
  EXPECT_EQ(facing_of({0, 0, 0}, {1, 0, 0}, {0, 1, 200}), Facing::wall);
  EXPECT_EQ(facing_of({0, 0, 0}, {1, 1, 1}, {3, 3, 3}), Facing::no_area);
}

RC_GTEST_PROP(MeshRepair, ASoupBecomesOneSheetWithoutItsRepeatsAndLines, ()) {
  const LatticeMesh sound = rolling_ground(pick(0, 9999), 100);
  Triangles triangles = triangles_of(sound);
  const int repeats = pick(1, 20);
  for (int i = 0; i < repeats; ++i) {
    const auto [a, b, c] = triangles.at(pick(0, 127));
    triangles.push_back({b, c, a});
    triangles.push_back({a, b, b});
  }
  LatticeMesh mesh = soup_of(triangles);
  const RepairCounts counts = repair_all(mesh);
  RC_ASSERT(flaw_in_sheet(triangles_of(mesh), ground_area) == std::string());
  RC_ASSERT(mesh.vertices.size() == sound.vertices.size());
  RC_ASSERT(counts.duplicates == repeats);
  RC_ASSERT(counts.without_area == repeats);
  RC_ASSERT(std::ranges::none_of(mesh.faces, &Face::mended));
}

RC_GTEST_PROP(MeshRepair, LeavesNoTJunctionAndKeepsTheSurface, ()) {
  const Triangles sound = triangles_of(rolling_ground(pick(0, 9999), 100));
  LatticeMesh mesh = soup_of(with_t_junctions(sound, pick(1, 9)));
  RC_ASSERT(flaw_in_sheet(triangles_of(mesh), ground_area) != std::string());
  RC_ASSERT(repair_all(mesh).t_junctions > 0);
  RC_ASSERT(flaw_in_sheet(triangles_of(mesh), ground_area) == std::string());
  RC_ASSERT(all_face_up(triangles_of(mesh)));
  RC_ASSERT(understatement(editable_of(mesh), sound) <= float_slack);
}

RC_GTEST_PROP(MeshRepair, ClosesGapsUpToTheWidthAskedForAndNoWider, ()) {
  const Triangles sound = triangles_of(rolling_ground(pick(0, 9999), 100));
  LatticeMesh mesh = soup_of(with_gaps(sound, pick(0, 9999)));
  LatticeMesh too_narrow = mesh;
  RC_ASSERT(repair_all(mesh, widest_made_gap).gaps > 0);
  RC_ASSERT(flaw_in_sheet(triangles_of(mesh), ground_area) == std::string());
  RC_ASSERT(mesh.faces.size() == sound.size());
  RC_ASSERT(repair_all(too_narrow, 0.9).gaps == 0);
}

RC_GTEST_PROP(MeshRepair, TheOrderOfFacesAndCornersDoesNotMatter, ()) {
  const int seed = pick(0, 9999);
  Triangles triangles =
      with_gaps(with_t_junctions(triangles_of(rolling_ground(seed, 100)), pick(2, 9)), seed);
  LatticeMesh first = soup_of(triangles);
  std::mt19937 random(pick(0, 9999));
  std::ranges::shuffle(triangles, random);
  for (Triangle& triangle : triangles)
    std::ranges::rotate(triangle, triangle.begin() + random() % 3);
  LatticeMesh second = soup_of(triangles);
  repair_all(first, widest_made_gap);
  repair_all(second, widest_made_gap);
  RC_ASSERT(triangles_of(first) == triangles_of(second));
  RC_ASSERT(first.normals == second.normals);
}

TEST(MeshRepair, OfRepeatedFacesTheLowestNamedMaterialStays) {
  const Triangle face = flat_rectangle(ground_area, 0)[0];
  LatticeMesh mesh = soup_of({face, face, face});
  mesh.faces[0].material = 7;
  mesh.faces[2].material = 3;
  repair(mesh, {.keep = ground_area, .unnamed_material = 0});
  ASSERT_EQ(mesh.faces.size(), 1U);
  EXPECT_EQ(mesh.faces[0].material, 3);
}

TEST(MeshRepair, DropsTheFacesThatMissWhatIsKept) {
  const Triangles halves = flat_rectangle(ground_area, 0);
  LatticeMesh mesh = soup_of(halves);
  repair(mesh, {.keep = {{6000, 1000}, {7000, 2000}}});
  EXPECT_EQ(corners_in(triangles_of(mesh), ground_area), corners_in({halves[0]}, ground_area));
}

TEST(MeshRepair, WindsAWallAsTheGroundBesideIt) {
  Triangles step = flat_rectangle({{0, 0}, {4000, 8000}}, 0);
  std::ranges::copy(flat_rectangle({{4000, 0}, {8000, 8000}}, 500), std::back_inserter(step));
  step.push_back({{{4000, 0, 0}, {4000, 0, 500}, {4000, 8000, 500}}});
  step.push_back({{{4000, 0, 0}, {4000, 8000, 0}, {4000, 8000, 500}}});
  LatticeMesh mesh = soup_of(step);
  EXPECT_NE(flaw_in_sheet(step, ground_area), "");
  const RepairCounts counts = repair_all(mesh);
  EXPECT_EQ(counts.walls, 2);
  EXPECT_EQ(counts.walls_turned, 1);
  EXPECT_EQ(flaw_in_sheet(triangles_of(mesh), ground_area), "");
}

RC_GTEST_PROP(Seams, TheOpenVerticesAreThoseOfTheOutlineAndOfHoles, ()) {
  LatticeMesh mesh = rolling_ground(pick(0, 9999), 100);
  PointSet expected = corners_on_sides(triangles_of(mesh), ground_area);
  // A face of the fourth row of quads, away from the outline.
  const int hole = pick(50, 61);
  expected.merge(corners_in({triangles_of(mesh).at(hole)}, ground_area));
  mesh.faces.erase(mesh.faces.begin() + hole);
  PointSet found;
  for (const uint32_t vertex : open_vertices(mesh))
    found.insert({mesh.vertices[vertex].x, mesh.vertices[vertex].y, mesh.vertices[vertex].z});
  RC_ASSERT(found == expected);
}

RC_GTEST_PROP(Seams, WeldsNeverChain, ()) {
  LatticeMesh crowd;
  std::vector<uint32_t> all;
  for (uint32_t i = 0; i < 40; ++i) {
    crowd.vertices.emplace_back(pick(0, 12), pick(0, 12), pick(0, 3));
    all.push_back(i);
  }
  const int gap = pick(3, 6);
  const std::vector<VertexMove> moves = find_welds(crowd, all, gap);
  RC_ASSERT(!moves.empty());
  for (const VertexMove& move : moves) {
    const glm::ivec3 way = crowd.vertices[move.to] - crowd.vertices[move.from];
    RC_ASSERT(way.x * way.x + way.y * way.y + way.z * way.z <= gap * gap);
    RC_ASSERT(std::ranges::count(moves, move.to, &VertexMove::from) == 0);
  }
}

}  // namespace
}  // namespace talus::testing
