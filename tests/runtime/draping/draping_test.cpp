#include "talus/runtime/draping.h"

#include <cmath>
#include <glm/geometric.hpp>

#include "core/globe.h"
#include "runtime/fixtures/ground.h"
#include "support/fixtures.h"

namespace talus::testing {
namespace {

using DrapedLines = std::vector<std::vector<glm::dvec3>>;

double surface_area(const DrapedSurface& surface) {
  double area = 0;
  for (size_t i = 0; i < surface.indices.size(); i += 3) {
    const auto at = [&](size_t corner) {
      return surface.positions.at(surface.indices[i + corner]);
    };
    const double own = glm::cross(at(1) - at(0), at(2) - at(0)).z / 2;
    EXPECT_GT(own, 0);
    area += own;
  }
  return area;
}

void expect_on_ground(const Terrain& terrain, const DrapedSurface& surface) {
  for (size_t i = 0; i < surface.indices.size(); i += 3) {
    const auto at = [&](size_t corner) { return surface.positions[surface.indices[i + corner]]; };
    const glm::dvec3 inside = 0.2 * at(0) + 0.3 * at(1) + 0.5 * at(2);
    ASSERT_NEAR(terrain.height(inside).value(), inside.z, 1e-3);
  }
}

/// Checks the gap all along, and that the lines cover just the part of the path that has ground.
size_t expect_within(const Terrain& terrain, const std::vector<glm::dvec2>& path,
                     double tolerance) {
  size_t vertices = 0;
  double length = 0;
  for (const std::vector<glm::dvec3>& line : drape_line(terrain, path, tolerance)) {
    vertices += line.size();
    for (size_t i = 1; i < line.size(); ++i) {
      const double run = glm::length(glm::dvec2(line[i] - line[i - 1]));
      length += run;
      for (int step = 1; step < 16 && run > 0; ++step) {
        const glm::dvec3 p = glm::mix(line[i - 1], line[i], step / 16.0);
        EXPECT_NEAR(terrain.height(p).value(), p.z, tolerance + 2e-4);
      }
    }
  }
  constexpr int steps = 1000;
  double expected = 0;
  double whole = 0;
  for (size_t i = 1; i < path.size(); ++i) {
    const double piece = glm::distance(path[i - 1], path[i]) / steps;
    whole += piece * steps;
    for (int step = 0; step < steps; ++step) {
      if (terrain.height(glm::mix(path[i - 1], path[i], (step + 0.5) / steps))) expected += piece;
    }
  }
  EXPECT_NEAR(length, expected, whole * 0.005);
  return vertices;
}

TEST(DrapeLine, StaysWithinToleranceOnEveryKindOfGround) {
  const TempFolder folder;
  Grid<float> heights = steep_heights({300, 60}, 1);
  for (int i = 0; i < 600; ++i) heights(100 + i % 20, 15 + i / 20) = NAN;
  write_mesh_terrain(folder / "local.talus", local_mesh_plan());
  write_mesh_terrain(folder / "globe.talus",
                     {.frame = Frame::globe,
                      .tiles = {{9, 1023, 200}, {9, 0, 200}},
                      .height = [](glm::dvec2 p) { return 800 * std::sin(p.y * 40); },
                      .extent = Box2{{179.5, -19.9}, {180.5, -19.2}}});
  Dice dice(1);
  for (const Terrain& terrain :
       {terrain_of(heights).placed({.offset = {5e5, 5e6, 0}, .scale = {3, 2, 1}}),
        Terrain::open(folder / "local.talus"), Terrain::open(folder / "globe.talus")}) {
    const Box2 plan = plan_of(terrain.bounds());
    const Box2 around = plan.grown(plan.size().y / 10);
    for (int round = 0; round < 4; ++round) {
      const std::vector path{dice.in(around), dice.in(around), dice.in(around), dice.in(around)};
      const size_t exact = expect_within(terrain, path, 0);
      EXPECT_LE(expect_within(terrain, path, 0.02), exact);
      EXPECT_LT(expect_within(terrain, path, 8), exact);
    }
  }
}

TEST(DrapeLine, AddsPointsOnlyWhereTheGroundBends) {
  Grid<float> roof(21, 21);
  for (int i = 0; i < 441; ++i)
    roof(i % 21, i / 21) = static_cast<float>(10 - std::abs(i % 21 - 10));
  const Terrain terrain = terrain_of(roof);
  // Along grid lines, the rim and the quads' diagonals, with a point repeated.
  const std::vector<glm::dvec2> path{{-5, 0}, {20, 0}, {20, 0}, {20, 20}, {0, 0}};
  const DrapedLines lines = drape_line(terrain, path);
  ASSERT_EQ(lines.size(), 1U);
  const std::vector<glm::dvec3> expected{{0, 0, 0},   {10, 0, 10},  {20, 0, 0},
                                         {20, 20, 0}, {10, 10, 10}, {0, 0, 0}};
  ASSERT_EQ(lines[0].size(), expected.size());
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_LT(glm::distance(lines[0][i], expected[i]), 1e-6);

  EXPECT_TRUE(drape_line(terrain, std::vector<glm::dvec2>{{3, 3}, {3, 3}}).empty());
  EXPECT_EQ(drape_line(terrain, std::vector<glm::dvec2>{{-1e7, 3}, {1e7, 3}}).size(), 1U);
  EXPECT_THAT(
      error_of([&] { (void)drape_line(terrain, std::vector<glm::dvec2>{{0, 0}, {NAN, 1}}); }),
      ::testing::HasSubstr("not finite"));
}

TEST(DrapeTriangles, CoverTheirAreaOnTheGroundAndLeaveInnerTrianglesWhole) {
  const Terrain terrain = terrain_of(steep_heights({60, 60}, 2)).placed({.offset = {5e5, 5e6, 0}});
  // A square, as a fan of slivers.
  const glm::dvec2 corner(5e5 + 5.5, 5e6 + 5.5);
  std::vector<glm::dvec2> corners{corner, corner + 40.0, corner + glm::dvec2(0, 40)};
  for (int i = 0; i < 50; ++i) {
    corners.insert(corners.end(), {corner, corner + glm::dvec2(40, 0.8 * i),
                                   corner + glm::dvec2(40, 0.8 * (i + 1))});
  }
  const DrapedSurface surface = drape_triangles(terrain, corners);
  EXPECT_NEAR(surface_area(surface), 1600, 1e-3);
  expect_on_ground(terrain, surface);
  EXPECT_LT(surface.indices.size() / 3, 3U * 1600);
  EXPECT_LT(surface.positions.size(), surface.indices.size() / 4);
}

TEST(DrapeTriangles, StopAtHolesAndLieOnTheTopSheet) {
  const TempFolder folder;
  const std::vector<Triangle> ground = write_mesh_terrain(folder / "a.talus", local_mesh_plan());
  const Terrain terrain = Terrain::open(folder / "a.talus");
  double expected = 0;
  for (const auto& [a, b, c] : ground) {
    const glm::dvec3 middle = (a + b + c) / 3.0;
    if (terrain.height(middle) < middle.z + 1) expected += glm::cross(b - a, c - a).z / 2;
  }
  const glm::dvec2 low = mesh_square.low - 10.0;
  const DrapedSurface surface = drape_triangles(
      terrain, std::vector{low, low + glm::dvec2(0, 2000), low + glm::dvec2(2000, 0)});
  EXPECT_NEAR(surface_area(surface), expected, 1e-3);
  expect_on_ground(terrain, surface);
}

TEST(Ribbon, KeepsItsWidthRoundABendHoweverNearItsPointsAre) {
  const std::vector<glm::dvec3> line{{10, 10, 1}, {29.9, 10, 2}, {30, 10, 3},
                                     {30, 10, 4}, {30, 10.1, 5}, {30, 40, 6}};
  EXPECT_NEAR(surface_area(drape_ribbon(terrain_of(Grid<float>(50, 50)), line, 6)), 50 * 6, 1e-6);
  const DrapedSurface level = make_ribbon(line, 6);
  EXPECT_LT(glm::distance(level.positions[4], glm::dvec3(27, 13, 3)), 1e-9);
  EXPECT_LT(glm::distance(level.positions[5], glm::dvec3(33, 7, 3)), 1e-9);
  EXPECT_EQ(make_ribbon(line, 6, {1, 2}).positions[0], glm::dvec3(10, 11.5, 1));
  EXPECT_TRUE(make_ribbon(std::span(line).first(1), 6).indices.empty());

  const Terrain steep = terrain_of(steep_heights({50, 50}, 3));
  expect_on_ground(steep, drape_ribbon(steep, line, 6));
}

}  // namespace
}  // namespace talus::testing
