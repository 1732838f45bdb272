#include "world/solve/height_problem.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace talus {
namespace {

HeightProblem drawn_to(const std::vector<int>& ground) {
  HeightProblem problem;
  for (const int height : ground)
    problem.wishes.push_back({HeightSum::of(problem.add_height(height)), 1.0 * height, 10});
  return problem;
}

/// The falling heights nearest to the ground, by the textbook's max-min formula.
double nearest_falling(const std::vector<int>& ground, size_t at) {
  double lowest = INFINITY;
  for (size_t first = 0; first <= at; ++first) {
    double highest = -INFINITY;
    double sum = 0;
    for (size_t last = first; last < ground.size(); ++last) {
      sum += ground[last];
      if (last >= at) highest = std::max(highest, sum / static_cast<double>(last - first + 1));
    }
    lowest = std::min(lowest, highest);
  }
  return lowest;
}

RC_GTEST_PROP(HeightProblem, FindsTheNearestHeightsThatKeepTheLimits, ()) {
  const auto ground = *rc::gen::container<std::vector<int>>(20, rc::gen::inRange(-300, 3000));
  HeightProblem problem = drawn_to(ground);
  for (uint32_t i = 1; i < ground.size(); ++i)
    problem.limits.push_back({HeightSum::of(i - 1) - HeightSum::of(i), 0, INFINITY, 1e8});
  problem.solve({});
  for (size_t i = 0; i < ground.size(); ++i)
    RC_ASSERT(std::abs(problem.heights[i] - nearest_falling(ground, i)) < 0.02);
}

TEST(HeightProblem, TheCheaperOfTwoLimitsGivesWay) {
  HeightProblem problem = drawn_to({0});
  problem.limits.push_back({HeightSum::of(0), 5, INFINITY, 1e5});
  problem.limits.push_back({HeightSum::of(0), -INFINITY, 2, 1e4});
  problem.solve({});
  EXPECT_NEAR(problem.heights[0], 5, 1e-3);
}

TEST(HeightProblem, ALimitGivesWhereKeepingItCostsMoreThanItsPrice) {
  HeightProblem problem = drawn_to({0});
  problem.limits.push_back({HeightSum::of(0), 5, INFINITY, 40});
  problem.solve({});
  EXPECT_NEAR(problem.heights[0], 2, 1e-3);
}

TEST(HeightProblem, AFixedHeightStaysAndPullsItsNeighbour) {
  HeightProblem problem = drawn_to({0});
  const uint32_t fixed = problem.add_height(30, true);
  problem.limits.push_back({HeightSum::of(fixed) - HeightSum::of(0), -1, 1, 1e6});
  problem.solve({});
  EXPECT_EQ(problem.heights[fixed], 30);
  EXPECT_NEAR(problem.heights[0], 29, 1e-3);
}

}  // namespace
}  // namespace talus
