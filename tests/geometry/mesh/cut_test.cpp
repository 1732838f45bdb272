#include "geometry/mesh/cut.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <glm/geometric.hpp>
#include <map>

#include "geometry/mesh/simplify.h"
#include "sheets.h"

namespace talus::testing {
namespace {

uint16_t pack_eastward_lean(const glm::dvec3& normal) {
  return static_cast<uint16_t>(2000 + 1000 * normal.x / std::max(glm::length(normal), 1.0));
}

/// A mesh cut into two cells by two, whose outer sides may lie beyond the area.
struct FourCells {
  FourCells(const LatticeMesh& mesh, int cell_side, const LatticeRect& kept)
      : side(cell_side), area(kept) {
    GridCutter cutter(
        mesh, {{0, 0}, {2 * side, 2 * side}},
        {.cell = side, .area = area, .most_slack = 100, .pack_normal = pack_eastward_lean});
    for (int i = 0; i < 4; ++i) cells.at(i) = cutter.cut(rect(i));
  }

  [[nodiscard]] LatticeRect rect(int quadrant) const {
    const glm::ivec2 low = side * glm::ivec2(quadrant % 2, quadrant / 2);
    return {low, low + side};
  }
  [[nodiscard]] LatticeRect kept_of(int quadrant) const {
    return {glm::max(rect(quadrant).low, area.low), glm::min(rect(quadrant).high, area.high)};
  }
  /// Without the faces beyond the cell.
  [[nodiscard]] EditableMesh own(int quadrant) const {
    EditableMesh editable = cells.at(quadrant).mesh;
    std::erase_if(editable.faces, [&](const EditableFace& face) {
      return !std::ranges::all_of(face.corners, [&](uint32_t corner) {
        return rect(quadrant).contains(editable.vertices[corner]);
      });
    });
    return editable;
  }
  /// The normal at each position on the line that two cells share, as the first has them.
  [[nodiscard]] auto normals_between(int first, int second) const {
    const LatticeRect line{glm::max(rect(first).low, rect(second).low),
                           glm::min(rect(first).high, rect(second).high)};
    const EditableMesh& editable = cells.at(first).mesh;
    std::map<std::array<int, 3>, uint16_t> normals;
    for (size_t i = 0; i < editable.vertices.size(); ++i) {
      const glm::ivec3& p = editable.vertices[i];
      if (line.contains(p)) normals[{p.x, p.y, p.z}] = editable.normals[i];
    }
    return normals;
  }

  int side;
  LatticeRect area;
  std::array<CutCell, 4> cells;
};

/// The lines between the cells often pass through a vertex, or a step or two from one.
FourCells any_cut_of(const LatticeMesh& mesh) {
  const int near_a_vertex = mesh.vertices.at(9 * pick(1, 7) + 5).x + pick(-2, 2);
  const int side = pick(0, 1) == 0 ? near_a_vertex : pick(4000, 6000);
  const LatticeRect inset{{pick(0, 900), pick(0, 900)}, {pick(7000, 8000), pick(7000, 8000)}};
  return {mesh, side, pick(0, 1) == 0 ? ground_area : inset};
}

RC_GTEST_PROP(GridCutter, EachCellIsCoveredOnceAndEdgeToEdge, ()) {
  const FourCells cut = any_cut_of(rolling_ground(pick(0, 9999), 100));
  for (int i = 0; i < 4; ++i)
    RC_ASSERT(flaw_in_sheet(triangles_of(cut.own(i)), cut.kept_of(i)) == std::string());
}

RC_GTEST_PROP(GridCutter, NeighboursGetTheSamePointsAndNormals, ()) {
  const FourCells cut = any_cut_of(rolling_ground(pick(0, 9999), 100));
  for (const auto& [a, b] : {std::pair(0, 1), {2, 3}, {0, 2}, {1, 3}}) {
    RC_ASSERT(cut.normals_between(a, b).size() > size_t{2});
    RC_ASSERT(cut.normals_between(a, b) == cut.normals_between(b, a));
  }
}

RC_GTEST_PROP(GridCutter, RoundingStaysWithinEachFacesDeviation, ()) {
  const LatticeMesh mesh = rolling_ground(pick(0, 9999), 100);
  const EditableMesh editable = any_cut_of(mesh).own(pick(0, 3));
  RC_PRE(all_face_up(triangles_of(editable)));
  RC_ASSERT(understatement(editable, triangles_of(mesh)) <= float_slack);
  RC_ASSERT(editable.error() < 3.F);
}

TEST(GridCutter, AWallOnALineGoesEastAndPinsItsCornersInTheWest) {
  Triangles step = flat_rectangle({{0, 0}, {100, 80}}, 0);
  std::ranges::copy(flat_rectangle({{100, 0}, {200, 80}}, 50), std::back_inserter(step));
  step.push_back({{{100, 0, 0}, {100, 0, 50}, {100, 80, 50}}});
  step.push_back({{{100, 0, 0}, {100, 80, 50}, {100, 80, 0}}});
  const FourCells cut(soup_of(step), 100, {{0, 0}, {200, 200}});
  const auto walls = [&](int quadrant) {
    return std::ranges::count_if(cut.cells.at(quadrant).mesh.faces,
                                 [](const EditableFace& face) { return face.wall_normal != 0; });
  };
  EXPECT_EQ(walls(0), 0);
  EXPECT_EQ(walls(1), 2);
  EXPECT_EQ(std::ranges::count(cut.cells[0].pinned, 1), 4);
}

RC_GTEST_PROP(ThinBorders, CellsThatAreThinnedApartJoinWithoutACrack, ()) {
  const LatticeMesh mesh = rolling_ground(pick(0, 9999), pick(0, 40));
  FourCells cut = any_cut_of(mesh);
  const auto limit = static_cast<float>(pick(30, 200));
  const size_t points_before = cut.normals_between(0, 1).size();
  std::vector<EditableMesh> parts;
  for (int i = 0; i < 4; ++i) {
    CutCell& cell = cut.cells.at(i);
    thin_borders(cell.mesh, cut.rect(i), cell.pinned, {limit, limit, limit, limit});
    parts.push_back(cell.mesh);
  }
  RC_ASSERT(cut.normals_between(0, 1).size() < points_before);

  const EditableMesh whole = join_meshes(parts, glm::ivec2(cut.side));
  const Triangles triangles = triangles_of(whole);
  RC_ASSERT(flaw_in_sheet(triangles, cut.area) == std::string());
  RC_ASSERT(whole.vertices.size() == corners_in(triangles, cut.area).size());
  RC_ASSERT(whole.error() <= limit);
  RC_PRE(all_face_up(triangles));
  RC_ASSERT(understatement(whole, triangles_of(mesh)) <= float_slack);
}

}  // namespace
}  // namespace talus::testing
