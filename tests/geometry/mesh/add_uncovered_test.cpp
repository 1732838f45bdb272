#include "geometry/mesh/add_uncovered.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "geometry/mesh/repair.h"
#include "sheets.h"

namespace talus::testing {
namespace {

RC_GTEST_PROP(TwoSources, TheLowerFillsWhatTheUpperLeavesAndMeetsItsOutline, ()) {
  const glm::ivec2 low(pick(100, 4000), pick(100, 4000));
  const LatticeRect plot{low, low + glm::ivec2(pick(100, 3800), pick(100, 3800))};
  constexpr int plot_height = 1000;
  LatticeMesh mesh = soup_of(flat_rectangle(plot, plot_height));
  const RepairOptions everywhere{.keep = ground_area};
  repair(mesh, everywhere);
  const LatticeMesh lower = rolling_ground(pick(0, 9999), 100);

  add_uncovered(mesh, lower);
  repair(mesh, everywhere);
  const Triangles triangles = triangles_of(mesh);
  RC_ASSERT(flaw_in_sheet(triangles, ground_area) == std::string());
  for (const auto& corner : corners_in(triangles, plot)) RC_ASSERT(corner[2] == plot_height);
  PointSet own_corners = corners_in(triangles_of(lower), ground_area);
  std::erase_if(own_corners,
                [&](const auto& p) { return plot.grown(2).contains({p[0], p[1], 0}); });
  RC_ASSERT(std::ranges::includes(corners_in(triangles, ground_area), own_corners));
}

TEST(TwoSources, ALowerThatIsWhollyCoveredAddsNoFace) {
  LatticeMesh mesh = rolling_ground(1, 100);
  const Triangles before = triangles_of(mesh);
  add_uncovered(mesh, soup_of(flat_rectangle({{0, 2000}, {3000, 5000}}, 0)));
  add_uncovered(mesh, soup_of(flat_rectangle({{4000, 2000}, {7000, 5000}}, 0)));
  EXPECT_EQ(triangles_of(mesh), before);
}

}  // namespace
}  // namespace talus::testing
