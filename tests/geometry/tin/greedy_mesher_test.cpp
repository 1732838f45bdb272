#include "geometry/tin/greedy_mesher.h"

#include <hwy/targets.h>

#include <random>

#include "geometry/fill.h"
#include "geometry/tin/indexed_tin.h"
#include "support/fixtures.h"

namespace talus {
namespace {

std::vector<FieldSample> rough_samples(unsigned seed, int count) {
  std::mt19937 random(seed);
  std::uniform_int_distribution<int32_t> place(field_span / 1000, field_span - field_span / 1000);
  std::vector<FieldSample> samples(count);
  for (FieldSample& sample : samples) {
    sample = {place(random), place(random), static_cast<float>(random() % 4)};
    if (sample.x > sample.y) sample.height += 90;
  }
  return samples;
}

IndexedTin surface_of(const GreedyMesher& mesher) {
  std::vector<glm::dvec3> vertices(mesher.vertex_count());
  for (uint32_t i = 0; i < vertices.size(); ++i) vertices[i] = mesher.vertex(i);
  return {vertices, mesher.tin().indices, SquareDelaunay::span};
}

TEST(SquareDelaunay, CoversTheSquareOnceWithPointsOnLinesAndCircles) {
  std::mt19937 random(3);
  SquareDelaunay delaunay;
  size_t added = 4;
  for (int i = 0; i < 2000; ++i) {
    // A coarse grid, so that most points fall on edges, circles or each other.
    const auto coordinate = [&random] { return static_cast<int32_t>(random() % 32 * 1057); };
    added += static_cast<size_t>(delaunay.insert({coordinate(), coordinate()}, 0));
  }
  ASSERT_EQ(delaunay.points().size(), added);
  const std::vector<uint32_t> indices = delaunay.ordered_indices();
  int64_t total = 0;
  for (size_t i = 0; i < indices.size(); i += 3) {
    const auto a = delaunay.points()[indices[i]];
    const auto b = delaunay.points()[indices[i + 1]];
    const auto c = delaunay.points()[indices[i + 2]];
    const int64_t area = int64_t{b.u - a.u} * (c.v - a.v) - int64_t{b.v - a.v} * (c.u - a.u);
    ASSERT_GT(area, 0);
    total += area;
  }
  EXPECT_EQ(total, 2LL * 32767 * 32767);
}

TEST(GreedyMesher, ItsErrorBoundsEverySample) {
  const std::vector<FieldSample> samples = rough_samples(4, 5000);
  const SampleField field(samples, 70, 0);
  GreedyMesher mesher(field, {}, 0, 93, {0, 90, 0, 0});
  ASSERT_TRUE(mesher.refine(2.5, 1 << 20));
  EXPECT_LT(mesher.vertex_count(), samples.size() / 2);
  const IndexedTin surface = surface_of(mesher);
  double worst = 0;
  for (const FieldSample& sample : samples) {
    const glm::dvec2 at = glm::dvec2(sample.x, sample.y) * (32767.0 / field_span);
    worst = std::max(worst, std::abs(surface.locate(at).height - sample.height));
  }
  EXPECT_LE(worst, mesher.error());
  EXPECT_GT(worst, 2.4);
}

TEST(GreedyMesher, GivesTheSameMeshOnEveryInstructionSet) {
  const SampleField field(rough_samples(5, 20000), 140, 3);
  std::vector<QuantizedTin> results;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    GreedyMesher mesher(field, {}, 0, 93, {0, 90, 0, 0});
    mesher.refine(2.5, 1 << 20);
    results.push_back(mesher.tin());
    EXPECT_EQ(results.back().u, results.front().u) << hwy::TargetName(target);
    EXPECT_EQ(results.back().indices, results.front().indices) << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(IndexedTin, FindsTheGapWhereEdgesCross) {
  const IndexedTin ridge({{0, 0, 6}, {10, 0, 0}, {0, 10, 0}, {10, 10, 6}}, {0, 1, 3, 0, 3, 2}, 10);
  EXPECT_EQ(ridge.widest_crossing({10, 0, 0}, {0, 10, 0}).at, glm::dvec3(5, 5, 6));
  EXPECT_EQ(ridge.widest_crossing({0, 10, 2}, {10, 0, 0}).size, 5);
}

TEST(Fill, DependsOnNothingBeyondItsDistance) {
  for (const int distance : {0, 5, 32, 50, 64}) {
    std::mt19937 random(distance);
    Grid<float> whole(300, 200, std::nanf(""));
    for (int i = 0; i < 40; ++i)
      whole(static_cast<int>(random() % 300), static_cast<int>(random() % 200)) =
          static_cast<float>(random() % 1000);
    const Filled expected = fill_part(whole, {-77, 5}, distance, {0, 0}, {300, 200});
    for (int i = 0; i < 50; ++i) {
      const glm::ivec2 at(64 + random() % 170, 64 + random() % 70);
      Grid<float> near(2 * distance + 1, 2 * distance + 1);
      for (int y = 0; y < near.height(); ++y)
        std::copy_n(&whole(at.x - distance, at.y - distance + y), near.width(), &near(0, y));
      const Filled own = fill_part(near, at - distance + glm::ivec2(-77, 5), distance,
                                   {distance, distance}, {1, 1});
      ASSERT_EQ(own.weighted(0, 0), expected.weighted(at.x, at.y)) << distance;
      ASSERT_EQ(own.weight(0, 0), expected.weight(at.x, at.y)) << distance;
    }
  }
}

TEST(Fill, BridgesAVoidAndEasesAwayBeyondTheData) {
  Grid<float> heights(500, 60, std::nanf(""));
  for (int y = 0; y < 60; ++y) {
    for (int x = 0; x < 100; ++x) {
      if (x < 40 || x >= 50 || y < 20 || y >= 30) heights(x, y) = static_cast<float>(500 + x);
    }
  }
  const Grid<float> weight = fill_voids(heights, {0, 0}, 256);
  for (int x = 38; x < 52; ++x) EXPECT_NEAR(heights(x, 25), 500 + x, 1);
  EXPECT_EQ(weight(45, 25), 1);
  for (int x = 100; x < 499; ++x) ASSERT_NEAR(weight(x, 30), weight(x + 1, 30), 0.02);
  EXPECT_EQ(weight(99 + 256, 30), 0);
}

}  // namespace
}  // namespace talus
