#include "geometry/scattered/delaunay_triangles.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "geometry/mesh/lattice_mesh.h"

namespace talus {
namespace {

/// Narrow grids give many points in a line or on a circle. The widest reach across the lattice.
std::vector<glm::ivec3> gen_distinct_places() {
  const int side = *rc::gen::element(2, 4, 7, 1000, lattice_reach);
  const int step = side <= 7 ? *rc::gen::element(1, lattice_reach / 8) : 1;
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  std::set<std::pair<int, int>> places;
  for (int i = 0; i < 20; ++i) {
    const auto x = static_cast<int>(random() % side);
    places.emplace(x * step, static_cast<int>(random() % side) * step);
  }
  std::vector<glm::ivec3> points;
  for (const auto& [x, y] : places) points.emplace_back(x, y, 0);
  return points;
}

/// Each triangle as its corners' heights, which name them.
std::set<std::array<int, 3>> named_triangles(const std::vector<glm::ivec3>& points) {
  std::set<std::array<int, 3>> names;
  for (const glm::uvec3& t : delaunay_triangles(points)) {
    std::array<int, 3> name{points[t.x].z, points[t.y].z, points[t.z].z};
    std::ranges::sort(name);
    names.insert(name);
  }
  return names;
}

bool is_strictly_in_circle(const std::array<glm::ivec3, 3>& corners, const glm::ivec3& point) {
  __extension__ __int128 sum = 0;
  for (size_t i = 0; i < 3; ++i) {
    const glm::i64vec3 offset = corners[i] - point;
    sum += static_cast<decltype(sum)>(offset.x * offset.x + offset.y * offset.y) *
           plan_area(point, corners[(i + 1) % 3], corners[(i + 2) % 3]);
  }
  return sum > 0;
}

RC_GTEST_PROP(DelaunayTriangles, CoverTheHullOnceWithEmptyCircles, ()) {
  const std::vector<glm::ivec3> points = gen_distinct_places();
  const std::vector<glm::uvec3> triangles = delaunay_triangles(points);
  RC_PRE(!triangles.empty());
  std::set<std::pair<uint32_t, uint32_t>> edges;
  for (const glm::uvec3& t : triangles) {
    RC_ASSERT(plan_area(points[t.x], points[t.y], points[t.z]) > 0);
    RC_ASSERT(std::ranges::none_of(points, [&](const glm::ivec3& point) {
      return is_strictly_in_circle({points[t.x], points[t.y], points[t.z]}, point);
    }));
    for (int i = 0; i < 3; ++i) edges.emplace(t[i], t[(i + 1) % 3]);
  }
  RC_ASSERT(edges.size() == 3 * triangles.size());
  size_t outer = 0;
  for (const auto& edge : edges) {
    if (edges.contains({edge.second, edge.first})) continue;
    ++outer;
    RC_ASSERT(std::ranges::all_of(points, [&](const glm::ivec3& point) {
      return plan_area(points[edge.first], points[edge.second], point) >= 0;
    }));
  }
  RC_ASSERT(triangles.size() + outer + 2 == 2 * points.size());
}

RC_GTEST_PROP(DelaunayTriangles, DependNeitherOnOrderNorOnOrigin, ()) {
  std::vector<glm::ivec3> points = gen_distinct_places();
  for (size_t i = 0; i < points.size(); ++i) points[i].z = static_cast<int>(i);
  const auto expected = named_triangles(points);
  std::ranges::shuffle(points, std::mt19937(*rc::gen::arbitrary<uint32_t>()));
  for (glm::ivec3& point : points) point -= glm::ivec3(123'456'789, 987, 0);
  RC_ASSERT(named_triangles(points) == expected);
}

TEST(DelaunayTriangles, PointsInALineGiveNoneUntilOneLeavesIt) {
  std::vector<glm::ivec3> points;
  for (int i = 0; i < 50; ++i) points.emplace_back(3 * i, -7 * i, 0);
  EXPECT_TRUE(delaunay_triangles(points).empty());
  points.emplace_back(1, 0, 0);
  EXPECT_EQ(delaunay_triangles(points).size(), 49U);
}

}  // namespace
}  // namespace talus
