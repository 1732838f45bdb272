#include "core/coordinates.h"

#include <gtest/gtest.h>

#include <type_traits>

#include "core/globe.h"

namespace talus {
namespace {

static_assert(!std::is_invocable_v<decltype(globe::to_ecef), glm::dvec3>);
static_assert(!std::is_invocable_v<decltype(globe::from_ecef), Geodetic>);
static_assert(!std::is_constructible_v<Geodetic, Ecef>);
static_assert(!std::is_constructible_v<LonLat, Ecef>);

TEST(Coordinates, ThePoleAndTheEquatorLieAtTheirRadii) {
  EXPECT_NEAR(globe::to_ecef({LonLat({0, 90}), 0}).z, globe::polar_radius, 1e-6);
  const Geodetic east = globe::from_ecef(Ecef({0, globe::equatorial_radius + 5, 0}));
  EXPECT_DOUBLE_EQ(east.x, 90);
  EXPECT_NEAR(east.z, 5, 1e-6);
}

}  // namespace
}  // namespace talus
