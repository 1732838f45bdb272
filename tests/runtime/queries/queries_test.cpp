#include <cmath>
#include <glm/geometric.hpp>
#include <thread>

#include "runtime/fixtures/ground.h"
#include "support/fixtures.h"
#include "support/heightfield.h"

// Every query against a search through all triangles, on each kind of ground.
namespace talus::testing {
namespace {

enum class QueryGround : uint8_t { array, archive, small_cache, mesh, mesh_small_cache };

class Queries : public ::testing::TestWithParam<std::tuple<QueryGround, bool>> {
 protected:
  Queries() : terrain(make_terrain()) {
    if (std::get<bool>(GetParam())) {
      terrain = terrain.placed({.offset = {-7000.5, 300, 12}, .scale = {2, 0.75, 1.5}});
      for (Triangle& triangle : triangles) {
        for (glm::dvec3& corner : triangle) corner = terrain.placement().to_world(corner);
      }
    }
    const Box2 plan = plan_of(terrain.bounds());
    around = {plan.low - plan.size() / 20.0, plan.high + plan.size() / 20.0};
  }

  Terrain make_terrain() {
    const auto kind = std::get<QueryGround>(GetParam());
    if (kind == QueryGround::mesh || kind == QueryGround::mesh_small_cache) {
      triangles = write_mesh_terrain(folder / "a.talus", local_mesh_plan());
      return Terrain::open(folder / "a.talus",
                           {.cache_bytes = kind == QueryGround::mesh ? 1U << 30 : 1});
    }
    // Long enough for several levels, and narrow enough to search.
    Grid<float> heights = steep_heights({1100, 4}, 3);
    for (int x = 250; x < 300; ++x) heights(x, x % 2 + 1) = NAN;
    const glm::dvec2 spacing(0.5, 40);
    triangles = triangles_of(heights, spacing);
    if (kind == QueryGround::array) return terrain_of(heights, spacing);
    write_heightfield(folder / "a.talus", heights, {.spacing = spacing});
    return Terrain::open(folder / "a.talus",
                         {.cache_bytes = kind == QueryGround::archive ? 1U << 30 : 1});
  }

  std::vector<glm::dvec2> random_points(size_t count) {
    std::vector<glm::dvec2> points(count);
    for (glm::dvec2& point : points) point = dice.in(around);
    return points;
  }

  glm::dvec3 random_place() {
    return {dice.in(around), dice.between(terrain.bounds().low.z, terrain.bounds().high.z + 30)};
  }

  /// The array's floats are this far from the archive's centimetres.
  static constexpr double close = 2e-5;
  TempFolder folder;
  Dice dice{1};
  std::vector<Triangle> triangles;
  Terrain terrain;
  Box2 around;
};

TEST_P(Queries, HeightsAndSharpNormalsAreTheTopTriangles) {
  const std::vector<glm::dvec2> points = random_points(300);
  std::vector<double> heights(points.size());
  std::vector<std::optional<GroundPoint>> grounds(points.size());
  terrain.heights(points, heights);
  terrain.grounds(points, grounds);
  int found = 0;
  for (size_t i = 0; i < points.size(); ++i) {
    const Triangle* top = top_triangle(triangles, points[i]);
    ASSERT_EQ(terrain.height(points[i]).has_value(), top != nullptr);
    ASSERT_EQ(grounds[i].has_value(), top != nullptr);
    ASSERT_EQ(std::isnan(heights[i]), top == nullptr);
    if (top == nullptr) continue;
    ++found;
    EXPECT_NEAR(heights[i], height_on(*top, points[i]).value(), close);
    EXPECT_EQ(terrain.height(points[i]), heights[i]);
    EXPECT_NEAR(grounds[i].value().height, heights[i], 1e-6);
    const auto& [a, b, c] = *top;
    EXPECT_LT(
        glm::distance(grounds[i].value().sharp_normal, glm::normalize(glm::cross(b - a, c - a))),
        1e-4);
  }
  EXPECT_THAT(found, ::testing::AllOf(::testing::Gt(100), ::testing::Lt(290)));
}

TEST_P(Queries, BatchesOfAnySizeGiveTheSingleAnswers) {
  for (const size_t count : {0, 2, 129, 3000}) {
    std::vector<glm::dvec2> points = random_points(count);
    if (count > 0) points[0].y = NAN;
    std::vector<double> exact(count);
    std::vector<double> bilinear(count);
    terrain.heights(points, exact);
    terrain.bilinear_heights(points, bilinear);
    for (size_t i = 0; i < count; i += 7) {
      const auto known = [](double height) {
        return std::isnan(height) ? std::nullopt : std::optional(height);
      };
      ASSERT_EQ(known(exact[i]), terrain.height(points[i]));
      ASSERT_EQ(known(bilinear[i]), terrain.bilinear_height(points[i]));
    }
  }
}

TEST_P(Queries, EveryCornerAndEdgeHasGround) {
  for (size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / 1500) {
    for (int corner = 0; corner < 3; ++corner) {
      const glm::dvec3& a = triangles[i][corner];
      for (const glm::dvec3& point : {a, (a + triangles[i][(corner + 1) % 3]) / 2.0}) {
        ASSERT_TRUE(terrain.height(point)) << i;
        ASSERT_TRUE(terrain.bilinear_height(point)) << i;
        ASSERT_NEAR(glm::length(terrain.ground(point).value().sharp_normal), 1, 1e-9);
      }
    }
  }
}

TEST_P(Queries, WhatIsNotANumberOrFarAwayHasNoGround) {
  const double middle = around.centre().y;
  const std::vector<glm::dvec2> points{
      {NAN, middle}, {around.centre().x, NAN}, {INFINITY, middle}, {-1e300, 1e300}, around.high};
  std::vector<double> heights(points.size());
  terrain.heights(points, heights);
  EXPECT_THAT(heights, ::testing::Each(::testing::IsNan()));
  for (const glm::dvec2 point : points) {
    EXPECT_FALSE(terrain.ground(point));
    EXPECT_FALSE(terrain.bilinear_height(point));
    EXPECT_FALSE(terrain.ray_cast({.origin = {point, 1000}}));
    EXPECT_TRUE(terrain.height_range({point, point}).empty());
  }
  EXPECT_FALSE(terrain.ray_cast({.origin = terrain.bounds().centre(), .direction = {0, 0, 0}}));
  EXPECT_THAT(error_of([&] { terrain.heights(points, std::span(heights).first(2)); }),
              ::testing::HasSubstr("equally long"));
}

TEST_P(Queries, RaysStopAtTheFirstTriangle) {
  std::vector<Ray> rays;
  for (int i = 0; i < 80; ++i) {
    const glm::dvec3 from = random_place();
    Ray& ray = rays.emplace_back(from, random_place() - from);
    if (i % 4 < 2) ray.direction[i % 3] = 0;
    if (i % 10 == 0) ray.direction = {0, 0, i % 20 == 0 ? -1 : 2};
    if (i % 7 == 0) ray.reach = 60;
  }
  std::vector<std::optional<RayHit>> hits(rays.size());
  terrain.ray_casts(rays, hits);
  for (size_t i = 0; i < rays.size(); ++i) {
    const std::optional<double> expected = nearest_hit(triangles, rays[i]);
    ASSERT_EQ(hits[i].has_value(), expected.has_value()) << i;
    if (expected) {
      EXPECT_NEAR(hits[i].value().distance, *expected, 1e-3) << i;
    }
  }
  EXPECT_GT(std::ranges::count_if(hits, [](const auto& hit) { return hit.has_value(); }), 15);
}

TEST_P(Queries, RaysDoNotSlipBetweenTriangles) {
  for (size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / 300) {
    const glm::dvec3& corner = triangles[i][0];
    const glm::dvec3 slant(dice.in({{-1e-3, -1e-3}, {1e-3, 1e-3}}), -1);
    const auto is_ground = [&](double x, double y) {
      const std::optional<double> height = terrain.height(glm::dvec2(corner) + glm::dvec2(x, y));
      return height && std::abs(*height - corner.z) < 0.01;
    };
    const double d = 1e-4;
    if (!is_ground(d, d) || !is_ground(-d, d) || !is_ground(d, -d) || !is_ground(-d, -d)) continue;
    EXPECT_TRUE(terrain.ray_cast({corner - slant * 50.0, slant})) << i;
  }
}

TEST_P(Queries, SightIsClearWhereNoTriangleIsBetween) {
  std::vector<glm::dvec3> from;
  std::vector<glm::dvec3> to;
  for (int i = 0; i < 40; ++i) {
    from.push_back(random_place());
    to.push_back(random_place());
  }
  std::vector<uint8_t> clear(from.size());
  terrain.lines_of_sight(from, to, clear);
  for (size_t i = 0; i < from.size(); ++i) {
    const Ray ray{from[i], to[i] - from[i], glm::distance(from[i], to[i])};
    EXPECT_EQ(clear[i] == 0, nearest_hit(triangles, ray).has_value());
  }
  EXPECT_THAT(clear, ::testing::IsSupersetOf({0, 1}));
  const glm::dvec3 foot = (triangles[0][0] + triangles[0][1] + triangles[0][2]) / 3.0;
  EXPECT_TRUE(terrain.line_of_sight(foot, foot + glm::dvec3(0, 0, 2)));
}

TEST_P(Queries, TheRangeUnderABoxIsReachedAndNeverPassed) {
  for (int round = 0; round < 12; ++round) {
    Box2 box;
    box.add(round == 0 ? around.low : dice.in(around));
    box.add(round == 0 ? around.high : dice.in(around));
    // Extremes lie at corners of triangles or of the box, or where their sides cross.
    HeightRange expected;
    for (const Triangle& triangle : triangles) {
      for (int i = 0; i < 4; ++i) {
        const glm::dvec2 corner((i & 1) != 0 ? box.low.x : box.high.x,
                                i < 2 ? box.low.y : box.high.y);
        expected.add(height_on(triangle, corner).value_or(NAN));
      }
      for (int i = 0; i < 3; ++i) {
        const glm::dvec3& a = triangle[i];
        const glm::dvec3 side = triangle[(i + 1) % 3] - a;
        for (const double t : {0.0, (box.low.x - a.x) / side.x, (box.high.x - a.x) / side.x,
                               (box.low.y - a.y) / side.y, (box.high.y - a.y) / side.y}) {
          if (t >= 0 && t <= 1 && box.grown(1e-8).contains(a + side * t))
            expected.add(a.z + side.z * t);
        }
      }
    }
    const HeightRange range = terrain.height_range(box);
    ASSERT_EQ(range.empty(), expected.empty());
    if (range.empty()) continue;
    EXPECT_NEAR(range.low, expected.low, 1e-3);
    EXPECT_NEAR(range.high, expected.high, 1e-3);
    EXPECT_LE(terrain.height_range(box, 0).low, range.low);
    EXPECT_GE(terrain.height_range(box, 0).high, range.high);
  }
}

TEST_P(Queries, EachTriangleIsVisitedOnce) {
  size_t count = 0;
  terrain.visit_triangles(around,
                          [&](const glm::dvec3& a, const glm::dvec3& b, const glm::dvec3& c) {
                            count += glm::cross(b - a, c - a).z > 0 ? 1 : 0;
                          });
  EXPECT_EQ(count, triangles.size());
}

TEST_P(Queries, ThreadsGetTheSameAnswers) {
  const std::vector<glm::dvec2> points = random_points(60);
  std::vector<std::vector<std::optional<double>>> answers(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (auto& own : answers) {
      threads.emplace_back([&] {
        for (const glm::dvec2 point : points) own.push_back(terrain.height(point));
      });
    }
  }
  for (size_t i = 0; i < points.size(); ++i) {
    for (const auto& own : answers) EXPECT_EQ(own[i], terrain.height(points[i]));
  }
}

std::string query_case_name(const ::testing::TestParamInfo<Queries::ParamType>& info) {
  constexpr std::array names{"Array", "Archive", "SmallCache", "Mesh", "MeshSmallCache"};
  return std::string(names.at(static_cast<size_t>(std::get<0>(info.param)))) +
         (std::get<1>(info.param) ? "Placed" : "");
}

INSTANTIATE_TEST_SUITE_P(On, Queries,
                         ::testing::Values(std::tuple(QueryGround::array, false),
                                           std::tuple(QueryGround::archive, true),
                                           std::tuple(QueryGround::small_cache, false),
                                           std::tuple(QueryGround::mesh, false),
                                           std::tuple(QueryGround::mesh_small_cache, true)),
                         query_case_name);

}  // namespace
}  // namespace talus::testing
