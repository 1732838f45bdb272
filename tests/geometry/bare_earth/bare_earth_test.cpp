#include "geometry/bare_earth/bare_earth.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <thread>
#include <vector>

namespace talus {
namespace {

using TestCloud = std::vector<glm::dvec3>;

/// Shrubs and trees on a slope. Places are whole 1024ths, so that moving them rounds nothing.
TestCloud wooded_slope(unsigned seed, int side) {
  std::mt19937 random(seed);
  const auto place = [&] { return static_cast<double>(random() % (side * 1024UL)) / 1024; };
  TestCloud cloud(size_t{2} * side * side);
  for (glm::dvec3& point : cloud) {
    point = {place(), place(), 0};
    point.z = 0.3 * point.x + std::sin(point.y / 4) + (random() % 2 == 0 ? place() / 8 : 0);
  }
  return cloud;
}

BareEarth filter_of(const TestCloud& cloud, size_t batch = SIZE_MAX) {
  Box2 bounds;
  for (const glm::dvec3& point : cloud) bounds.add(glm::dvec2(point));
  return BareEarth([&cloud, batch, bounds](const Box2& box, const auto& visit) {
    for (BareEarth::Batch rest = cloud; box.intersects(bounds) && !rest.empty();) {
      const size_t count = std::min(batch, rest.size());
      visit(rest.first(count));
      rest = rest.subspan(count);
    }
  });
}

std::vector<uint8_t> flags_of(const BareEarth& filter, const TestCloud& cloud) {
  std::vector<uint8_t> flags(cloud.size(), 7);
  filter.find_ground(cloud, flags);
  return flags;
}

/// Each case builds whole models, so a few must do.
template <class Property>
void check_a_few(const Property& property) {
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = 4;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata(), params);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << result;
}

int any_below(int end) { return *rc::gen::resize(100, rc::gen::inRange(0, end)); }

TEST(BareEarth, OrderAndBatchesDoNotCount) {
  check_a_few([] {
    const TestCloud cloud = wooded_slope(any_below(1000), 24);
    TestCloud shuffled = cloud;
    std::ranges::shuffle(shuffled, std::mt19937(any_below(1000)));
    const std::vector<uint8_t> flags = flags_of(filter_of(cloud), cloud);
    RC_ASSERT(std::ranges::count(flags, 0) > 100 && std::ranges::count(flags, 1) > 100);
    RC_ASSERT(flags_of(filter_of(shuffled, 1 + any_below(500)), cloud) == flags);
  });
}

TEST(BareEarth, TileLinesLeaveNoSeam) {
  check_a_few([] {
    const TestCloud cloud = wooded_slope(any_below(1000), 32);
    const glm::dvec3 corner(BareEarth::tile_side * (any_below(2000) - 1000), 0, 0);
    TestCloud moved = cloud;
    for (glm::dvec3& point : moved) point += corner - glm::dvec3(16, 8, 0);
    RC_ASSERT(flags_of(filter_of(moved), moved) == flags_of(filter_of(cloud), cloud));
  });
}

TEST(BareEarth, APlaneIsGroundToItsEdges) {
  check_a_few([] {
    const glm::dvec2 gradient(any_below(300) / 100.0 - 1.5, any_below(300) / 100.0 - 1.5);
    TestCloud cloud = wooded_slope(any_below(1000), 30);
    for (glm::dvec3& point : cloud) point.z = gradient.x * point.x + gradient.y * point.y;
    RC_ASSERT(std::ranges::count(flags_of(filter_of(cloud), cloud), 1) == std::ssize(cloud));
  });
}

TEST(BareEarth, ThreadsShareOneFilter) {
  const TestCloud cloud = wooded_slope(1, 24);
  const BareEarth filter = filter_of(cloud);
  std::vector<uint8_t> theirs;
  std::thread other([&] { theirs = flags_of(filter, cloud); });
  const std::vector<uint8_t> ours = flags_of(filter, cloud);
  other.join();
  EXPECT_EQ(ours, theirs);
}

TEST(BareEarth, PointsWithNoPlaceAreNotGround) {
  TestCloud cloud = wooded_slope(1, 16);
  std::vector<uint8_t> expected = flags_of(filter_of(cloud), cloud);
  cloud.insert(cloud.end(), {{5, 5, NAN}, {5, 5, -1e300}, {1e300, 5, 0}, {5, INFINITY, 0}});
  expected.resize(cloud.size(), 0);
  EXPECT_EQ(flags_of(filter_of(cloud), cloud), expected);
}

TEST(BareEarth, AFailedReadIsTriedAgain) {
  const TestCloud cloud{{1, 1, 0}, {2, 1, 0}, {1, 2, 0}};
  bool fails = true;
  const BareEarth filter([&](const Box2&, const auto& visit) {
    if (fails) throw std::runtime_error("cancelled");
    visit(cloud);
  });
  EXPECT_THROW((void)flags_of(filter, cloud), std::runtime_error);
  fails = false;
  EXPECT_EQ(flags_of(filter, cloud), std::vector<uint8_t>(3, 1));
}

}  // namespace
}  // namespace talus
