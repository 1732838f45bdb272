#include "geometry/survey/survey_surface.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "made_surveys.h"
#include "talus/core/error.h"

namespace talus {
namespace {

std::vector<glm::dvec3> level_survey_grid() {
  return survey_grid(20, [](int, int) { return 5.0; });
}

RC_GTEST_PROP(SurveySurface, AnyTangleGivesSoundTrianglesInAnyOrder, ()) {
  const double step = *rc::gen::element(0.0007, 0.004, 3.0);
  std::mt19937 random(*rc::gen::arbitrary<uint32_t>());
  const auto points = [&](size_t count, bool has_heights) {
    std::vector<glm::dvec3> made(count);
    for (glm::dvec3& point : made) {
      point = glm::dvec3{random() % 6, random() % 6, random() % 3} * glm::dvec3(step, step, 1);
      if (!has_heights) point.z = NAN;
    }
    return made;
  };
  Survey survey{points(random() % 10, true), {}};
  for (int i = 0; i < 3; ++i) {
    const size_t count = random() % 5;
    survey.lines.push_back({static_cast<LineRole>(random() % 4), points(count, random() % 3 > 0)});
  }
  const SurveySurface surface = MadeGround(survey).surface;
  RC_ASSERT(std::ranges::all_of(surface.triangles, [&](const glm::uvec3& t) {
    const glm::dvec3 corner = surface.positions[t.x];
    return plan_cross(surface.positions[t.y] - corner, surface.positions[t.z] - corner) > 1e-7;
  }));
  RC_ASSERT(std::ranges::all_of(surface.positions, [](auto p) { return std::isfinite(p.z); }));
  std::ranges::reverse(survey.points);
  std::ranges::reverse(survey.lines);
  const SurveySurface other = MadeGround(survey).surface;
  RC_ASSERT((other.positions == surface.positions && other.triangles == surface.triangles));
}

TEST(SurveySurface, NoAreaGivesNoTriangles) {
  EXPECT_TRUE(MadeGround({}).surface.triangles.empty());
  EXPECT_TRUE(MadeGround({{{0, 0, 1}, {1, 1, 2}, {2, 2, 1}}, {}}).surface.triangles.empty());
  EXPECT_TRUE(
      MadeGround({{}, {survey_square(LineRole::boundary, 0, 9)}}).surface.triangles.empty());
}

TEST(SurveySurface, RefusesWhatCannotBeASurvey) {
  EXPECT_THROW(MadeGround({{{0, 0, 0}, {6e5, 0, 0}, {0, 1, 0}}, {}}), Error);
  EXPECT_THROW(MadeGround({{{NAN, 0, 0}}, {}}), Error);
  EXPECT_THROW(MadeGround({{{0, 0, INFINITY}}, {}}), Error);
}

TEST(SurveySurface, SettlesAndReportsConflicts) {
  Survey survey{level_survey_grid(),
                {{LineRole::breakline, {{10, 40, 8}, {90, 40, 8}}},
                 {LineRole::breakline, {{50, 10, 12}, {50, 90, 12}}}}};
  survey.points.emplace_back(80, 80, 6);
  const MadeGround ground(survey);
  EXPECT_NEAR(ground.at(80, 80), 5.5, 1e-9);
  EXPECT_NEAR(ground.at(20, 40), 8, 1e-9);
  EXPECT_NEAR(ground.at(50, 40), 10, 1e-9);
  EXPECT_EQ(ground.summary.number("survey_points_repeated"), 1);
  EXPECT_EQ(ground.summary.number("survey_line_crossings"), 1);
  ASSERT_EQ(ground.summary.warnings().size(), 1U);
  EXPECT_NE(ground.summary.warnings()[0].find("4.00 m at (50.000, 40.000)"), std::string::npos);
}

TEST(SurveySurface, TwoLinesAtOnePlaceAreAWall) {
  for (const double high_side : {1.0, -1.0}) {
    for (const double apart : {0.0, 0.001}) {
      const auto height = [&](double x, double y) {
        return high_side * (y - 41 - x / 7) > 0 ? 3 : 0;
      };
      const double top = 41 + high_side * apart;
      const MadeGround ground(
          {survey_grid(20, height),
           {{LineRole::breakline, {{0, 41, 0}, {100, 41 + 100.0 / 7, 0}}},
            {LineRole::breakline,
             {{100, top + 100.0 / 7, 3}, {33, top + 33.0 / 7, 3}, {0, top, 3}}}}});
      EXPECT_NEAR(ground.at(49, 48 + high_side * 0.01), 3, 1e-6);
      EXPECT_NEAR(ground.at(49, 48 - high_side * 0.01), 0, 1e-6);
      EXPECT_TRUE(ground.summary.warnings().empty());
    }
  }
}

TEST(SurveySurface, APadIsLevelInsideItsWalls) {
  const MadeGround ground({survey_grid(100, [](int, int) { return 5.0; }),
                           {survey_square(LineRole::breakline, 30, 70, 5),
                            survey_square(LineRole::breakline, 30, 70, 7)}});
  EXPECT_NEAR(ground.at(30.01, 30.02), 7, 1e-6);
  EXPECT_NEAR(ground.at(29.99, 50), 5, 1e-6);
}

TEST(SurveySurface, LinesWithoutHeightsFollowTheGround) {
  const auto points = survey_grid(10, [](int x, int y) { return 50 - std::abs(x - 50) + y / 10; });
  const MadeGround whole({points, {}});
  const MadeGround cut({points, {survey_square(LineRole::boundary, 13, 88)}});
  EXPECT_NEAR(cut.area(), 75 * 75, 1e-6);
  for (int x = 13; x < 88; x += 3) EXPECT_NEAR(cut.at(x, 13), whole.at(x, 13), 0.002);
}

TEST(SurveySurface, TheGroundReachesABoundaryBeyondThePoints) {
  const auto points = scattered_on_ramp(80, {0, 0}, 100);
  const MadeGround near({points, {survey_square(LineRole::boundary, -3, 103)}});
  EXPECT_NEAR(near.area(), 106 * 106, 0.1);
  EXPECT_NEAR(near.at(-2, -2), on_survey_ramp(-2, -2).z, 0.01);
  EXPECT_NEAR(MadeGround({points, {survey_square(LineRole::boundary, -900, 900)}}).at(-899, -899),
              500, 15);
}

TEST(SurveySurface, HolesAndIslands) {
  const auto area_with = [](std::vector<SurveyLine> lines) {
    return MadeGround({level_survey_grid(), std::move(lines)}).area();
  };
  const SurveyLine outer = survey_square(LineRole::boundary, 5, 95);
  const SurveyLine hole = survey_square(LineRole::hole, 25, 75);
  const SurveyLine island = survey_square(LineRole::boundary, 45, 55);
  EXPECT_NEAR(area_with({hole}), 10'000 - 2500, 1e-6);
  EXPECT_NEAR(area_with({hole, island}), 10'000 - 2500 + 100, 1e-6);
  EXPECT_NEAR(area_with({outer, outer, hole, island}), 8100 - 2500 + 100, 1e-6);
  EXPECT_NEAR(area_with({outer, survey_square(LineRole::hole, 85, 300)}), 8100 - 100, 1e-6);
  EXPECT_NEAR(area_with({island, survey_square(LineRole::boundary, 50, 70, 5)}), 475, 1e-6);
}

TEST(SurveyOutline, SparseSurveysKeepTheirHull) {
  EXPECT_NEAR(MadeGround({survey_grid(100, std::plus<>()), {}}).area(), 10'000, 1e-6);
  for (uint32_t seed = 0; seed < 10; ++seed) {
    auto points = scattered_on_ramp(80, {0, 0}, 100, seed);
    const auto dense = scattered_on_ramp(100, {0, 40}, 5, seed);
    points.insert(points.end(), dense.begin(), dense.end());
    EXPECT_GT(MadeGround({points, {}}).area(), 7800);
  }
}

TEST(SurveyOutline, ABayIsNoGroundButAnInnerGapIs) {
  auto points = survey_grid(5, std::plus<>());
  std::erase_if(points, [](const glm::dvec3& p) {
    return (p.x > 50 && p.y > 50) || (p.x > 5 && p.x < 45 && p.y > 5 && p.y < 45);
  });
  const MadeGround ground({points, {}});
  EXPECT_TRUE(std::isnan(ground.at(62, 62)));
  EXPECT_NEAR(ground.at(25, 25), 50, 1e-6);
  EXPECT_EQ(ground.surface.positions.size(), points.size());
}

TEST(SurveyOutline, SitesFarApartAreNotJoined) {
  auto points = scattered_on_ramp(30, {0, 0}, 100);
  for (const glm::dvec3& point : scattered_on_ramp(30, {600, 600}, 100, 2)) points.push_back(point);
  const MadeGround ground({points, {}});
  EXPECT_LT(ground.area(), 20'000);
  EXPECT_EQ(ground.surface.positions.size(), 60U);
}

TEST(SurveyOutline, CrossSectionsAreJoinedAndARoadsBendIsNot) {
  Survey sections;
  Survey road;
  for (int i = 0; i < 60; ++i) {
    for (const double x : {0, 25, 50})
      sections.points.push_back(on_survey_ramp(x + i % 3 * 0.2, i));
    const int station = i / 3;
    const double radius = 96 + i % 3 * 4;
    road.points.push_back(
        on_survey_ramp(radius * std::cos(station * 0.15), radius * std::sin(station * 0.15)));
  }
  EXPECT_GT(MadeGround(sections).area(), 2900);
  EXPECT_TRUE(std::isnan(MadeGround(road).at(0, 70)));
  EXPECT_NEAR(MadeGround(road).at(0, 100), 505, 0.001);
}

}  // namespace
}  // namespace talus
