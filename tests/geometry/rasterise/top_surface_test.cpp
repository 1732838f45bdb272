#include "geometry/rasterise/top_surface.h"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace talus {
namespace {

struct Triangles {
  std::vector<glm::dvec3> positions;
  std::vector<glm::uvec3> corners;
};

Grid<float> top_of(const Triangles& mesh, glm::ivec2 first, glm::ivec2 size,
                   glm::dvec2 origin = {0, 0}, double spacing = 1) {
  TopSurface surface(origin, glm::dvec2(spacing), first, size);
  surface.add(mesh.positions, mesh.corners);
  return std::move(surface).take();
}

/// Loose triangles of every size and winding, on eighths of a sample so that many samples lie on
/// their edges and the reference below is exact.
Triangles scattered_triangles(unsigned seed) {
  std::mt19937 random(seed);
  Triangles mesh;
  for (unsigned i = 0; i < 60; ++i) {
    const int reach = i % 3 == 0 ? 700 : 60;
    const glm::dvec3 corner(random() % 480, random() % 400, 0);
    for (int k = 0; k < 3; ++k) {
      const glm::dvec3 offset(random() % reach, random() % (i % 6 == 0 ? 30 : reach),
                              random() % 800);
      mesh.positions.push_back((corner + offset - glm::dvec3(reach / 2.0, 20, 0)) / 8.0);
    }
    mesh.corners.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
  }
  return mesh;
}

double brute_force_top(const Triangles& mesh, glm::dvec2 point) {
  const auto cross = [&](glm::dvec2 a, glm::dvec2 b) {
    return (a.x - point.x) * (b.y - point.y) - (a.y - point.y) * (b.x - point.x);
  };
  double top = NAN;
  for (const glm::uvec3& corners : mesh.corners) {
    const glm::dvec3 a = mesh.positions[corners.x];
    const glm::dvec3 b = mesh.positions[corners.y];
    const glm::dvec3 c = mesh.positions[corners.z];
    const glm::dvec3 w = glm::dvec3(cross(b, c), cross(c, a), cross(a, b)) /
                         (cross(b, c) + cross(c, a) + cross(a, b));
    if (w.x >= 0 && w.y >= 0 && w.z >= 0) top = std::fmax(top, w.x * a.z + w.y * b.z + w.z * c.z);
  }
  return top;
}

bool same_bits(float a, float b) { return std::isnan(a) ? std::isnan(b) : a == b; }

TEST(TopSurface, MatchesBruteForce) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    const Triangles mesh = scattered_triangles(seed);
    const Grid<float> heights = top_of(mesh, {0, 0}, {61, 50});
    for (int y = 0; y < 50; ++y) {
      for (int x = 0; x < 61; ++x) {
        const double expected = brute_force_top(mesh, {x, y});
        ASSERT_EQ(std::isnan(heights(x, y)), std::isnan(expected)) << x << ", " << y;
        ASSERT_FALSE(std::abs(heights(x, y) - expected) > 1e-4) << x << ", " << y;
      }
    }
  }
}

TEST(TopSurface, IsTheSameInEveryWindowAndInstructionSet) {
  Triangles mesh = scattered_triangles(9);
  for (glm::dvec3& position : mesh.positions) position *= 1.0137;
  const Grid<float> whole = top_of(mesh, {0, 0}, {64, 50});
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    const Grid<float> part = top_of(mesh, {13, 7}, {35, 30});
    hwy::SetSupportedTargetsForTest(0);
    for (int y = 0; y < part.height(); ++y) {
      for (int x = 0; x < part.width(); ++x) {
        ASSERT_TRUE(same_bits(part(x, y), whole(x + 13, y + 7))) << hwy::TargetName(target);
      }
    }
  }
}

TEST(TopSurface, LosesNoSampleInAFanFarFromTheOrigin) {
  const glm::dvec2 origin(500000.1, 5200000.3);
  Triangles fan{{{origin + 0.1 * glm::dvec2(40, 40), 7}}, {}};
  constexpr unsigned spokes = 96;
  for (unsigned i = 0; i < spokes; ++i) {
    const double angle = 2 * std::numbers::pi * i / spokes;
    fan.positions.emplace_back(origin + 4.0 + 3000.0 * glm::dvec2(cos(angle), sin(angle)), 7);
    fan.corners.emplace_back(0, i + 1, (i + 1) % spokes + 1);
  }
  const Grid<float> heights = top_of(fan, {0, 0}, {81, 81}, origin, 0.1);
  EXPECT_EQ(std::ranges::count(heights.values(), 7.0F), 81 * 81);
}

TEST(TopSurface, AWallAddsNothing) {
  const Triangles wall{{{0, 1, 0}, {3, 1, 0}, {3, 1, 9}}, {{0, 1, 2}}};
  const Grid<float> heights = top_of(wall, {0, 0}, {4, 4});
  EXPECT_TRUE(std::ranges::all_of(heights.values(), [](float h) { return std::isnan(h); }));
}

}  // namespace
}  // namespace talus
