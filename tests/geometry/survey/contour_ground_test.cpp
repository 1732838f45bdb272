#include <gtest/gtest.h>

#include <algorithm>
#include <glm/common.hpp>

#include "made_surveys.h"

namespace talus {
namespace {

/// A fifth of the interval. Only the steeper slope outside the top ring is known, and a plain
/// triangulation is out by half the interval.
constexpr double dome_tolerance = 2;

/// The dome 50 - r^2 / 100, from 5 to 45, or the bowl that is its mirror image.
Survey dome_contours(double way = 1) {
  Survey survey;
  for (int level = 5; level < 50; level += 10) {
    survey.lines.push_back(contour_circle(std::sqrt(100.0 * (50 - level)), way * level));
  }
  return survey;
}

double highest_of(const MadeGround& ground) {
  return std::ranges::max(ground.surface.positions, {}, &glm::dvec3::z).z;
}

TEST(ContourGround, APlanesContoursGiveThatPlane) {
  for (const int segments : {1, 7, 40}) {
    Survey survey;
    for (int k = 0; k < 5; ++k) {
      survey.lines.push_back({LineRole::contour, {}});
      for (int i = 0; i <= segments; ++i) {
        const double y = 100.0 * i / segments;
        survey.lines.back().points.push_back(on_survey_ramp(20 * k - y / 2, y));
      }
    }
    const MadeGround ground(survey);
    EXPECT_NEAR(ground.area(), 8000, 0.5);
    for (const glm::dvec3& p : ground.surface.positions) {
      ASSERT_NEAR(p.z, on_survey_ramp(p.x, p.y).z, 0.002);
    }
  }
}

TEST(ContourGround, SummitsAndPitsAreRounded) {
  for (const double way : {1.0, -1.0}) {
    const MadeGround ground(dome_contours(way));
    for (int r = 0; r < 65; r += 4)
      EXPECT_NEAR(ground.at(r, 0), way * (50 - r * r / 100.0), dome_tolerance);
  }
}

TEST(ContourGround, AGapForALabelDoesNotCutOffTheSummit) {
  Survey survey = dome_contours();
  survey.lines.back().is_closed = false;
  survey.lines.back().points.resize(38);
  EXPECT_NEAR(MadeGround(survey).at(0, 0), 50, dome_tolerance);
}

TEST(ContourGround, ASpotHeightIsItsSummitUnlessItLiesByTheRing) {
  Survey survey = dome_contours();
  survey.points = {{2, 1, 46}};
  const MadeGround marked(survey);
  EXPECT_NEAR(marked.at(2, 1), 46, 1e-9);
  EXPECT_NEAR(highest_of(marked), 46, 1e-6);
  survey.points = {{20, 0, 46}};
  EXPECT_NEAR(MadeGround(survey).at(0, 0), 50, dome_tolerance);
}

TEST(ContourGround, NoSummitRisesAboveTheHighestMarkedOne) {
  Survey survey{{{0, 0, 21}}, {}};
  for (const double x : {0, 70}) {
    survey.lines.push_back(contour_circle(30, 10, {x, 0}));
    survey.lines.push_back(contour_circle(20, 20, {x, 0}));
  }
  const MadeGround ground(survey);
  EXPECT_GT(ground.at(70, 0), 20.5);
  EXPECT_NEAR(highest_of(ground), 21, 1e-6);
  EXPECT_LT(ground.at(35, 0), 9);
}

TEST(ContourGround, ALakeStaysAboveTheNextLevel) {
  const MadeGround ground({{}, {contour_circle(100, 10), contour_circle(103, 20)}});
  for (const glm::dvec3& p : ground.surface.positions) ASSERT_GT(p.z, 0);
  EXPECT_LT(ground.at(0, 0), 10);
}

TEST(ContourGround, AValleyFallsAllTheWayToTheSheetsEdge) {
  Survey survey;
  for (const double half : {15, 25, 35, 45}) {
    survey.lines.push_back({LineRole::contour, {}});
    for (int i = -10; i <= 10; ++i) {
      survey.lines.back().points.emplace_back(half * i / 10, 0.3 * half * (10 - std::abs(i)), half);
    }
  }
  const MadeGround ground(survey);
  for (int y = 5; y < 130; y += 10) EXPECT_GT(ground.at(0, y + 10), ground.at(0, y) + 0.3) << y;
  EXPECT_NEAR(ground.at(0, 90), 30, 2.5);
  for (const glm::dvec3& p : ground.surface.positions) {
    const double truth = std::abs(p.x) + p.y / 3;
    ASSERT_GE(p.z, std::max(5.0, 10 * std::floor((truth - 5.01) / 10) + 5));
    ASSERT_LE(p.z, std::max(15.0, 10 * std::ceil((truth - 4.99) / 10) + 5));
  }
}

}  // namespace
}  // namespace talus
