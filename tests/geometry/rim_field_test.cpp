#include "geometry/rim_field.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace talus {
namespace {

/// A straight rim along x, a metre from point to point, whose heights go up and down.
std::vector<RimPoint> rippled_rim() {
  std::vector<RimPoint> points;
  for (uint32_t i = 0; i < 2000; ++i)
    points.push_back({{i, 0, 0}, {i, 0}, static_cast<float>(100 + 5 * std::sin(i / 3.0)), 2});
  return points;
}

TEST(RimField, DetailFadesWithDistance) {
  const RimField rim(rippled_rim(), 5000);
  const auto ripple_at = [&rim](double away) {
    double largest = 0;
    for (int x = 900; x < 1100; ++x)
      largest = std::max(largest, std::abs(rim.at({x, away, 0}).value().height - 100));
    return largest;
  };
  EXPECT_GT(ripple_at(0.5), 4);
  EXPECT_LT(ripple_at(30), 0.25);
  EXPECT_NEAR(rim.at({1000, 300, 0}).value().lift, 2, 1e-5);
}

TEST(RimField, DistanceGrowsWithoutSteps) {
  const RimField rim(rippled_rim(), 5000);
  double before = rim.at({700.3, 1, 0}).value().distance;
  for (int away = 2; away < 600; ++away) {
    const double distance = rim.at({700.3, away, 0}).value().distance;
    ASSERT_NEAR(distance - before, 1, 0.5) << away;
    before = distance;
  }
  EXPECT_FALSE(rim.at({1000, 6000, 0}));
}

TEST(RimField, DoesNotDependOnTheOrderOfItsPoints) {
  std::vector<RimPoint> points = rippled_rim();
  std::ranges::reverse(points);
  points.push_back(points[7]);
  EXPECT_EQ(RimField(points, 5000).at({1990, 9, 0}).value().height,
            RimField(rippled_rim(), 5000).at({1990, 9, 0}).value().height);
}

}  // namespace
}  // namespace talus
