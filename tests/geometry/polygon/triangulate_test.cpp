#include "geometry/polygon/triangulate.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <set>

#include "geometry/polygon/clip_ring.h"
#include "geometry/polygon/repair.h"
#include "geometry/polygon/snap_round.h"

namespace talus {
namespace {

Ring square_ring(double x, double y, double side) {
  return {{x, y}, {x + side, y}, {x + side, y + side}, {x, y + side}};
}

Polygon wound_polygon(std::vector<Ring> rings) {
  Polygon polygon{std::move(rings)};
  orient_rings(polygon);
  return polygon;
}

double area_of_rings(std::span<const Polygon> polygons) {
  double area = 0;
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon.rings) area += signed_area(ring);
  }
  return area;
}

/// NaN if a triangle is degenerate or clockwise, or a position repeats.
double area_of_sound(const Triangulation& mesh) {
  std::set<std::pair<double, double>> positions;
  for (const glm::dvec2& vertex : mesh.vertices) positions.emplace(vertex.x, vertex.y);
  double area = positions.size() == mesh.vertices.size() ? 0 : NAN;
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    const double own =
        signed_area({mesh.vertices[mesh.indices[i]], mesh.vertices[mesh.indices[i + 1]],
                     mesh.vertices[mesh.indices[i + 2]]});
    area += own > 0 ? own : NAN;
  }
  return area;
}

/// Twice the swept area, or -1 if a triangle is not counter-clockwise.
int64_t twice_swept_area(const Sweep& sweep) {
  int64_t sum = 0;
  for (size_t i = 0; i < sweep.indices().size(); i += 3) {
    const auto corner = [&](size_t k) { return sweep.vertices()[sweep.indices()[i + k]]; };
    const int64_t area = twice_area(corner(0), corner(1), corner(2));
    if (area <= 0) return -1;
    sum += area;
  }
  return sum;
}

Ring scribble(std::mt19937& random, int points, int size) {
  Ring ring;
  for (int i = 0; i < points; ++i) {
    const auto x = static_cast<double>(random() % size);
    ring.emplace_back(x, random() % size);
  }
  return ring;
}

TEST(Triangulate, KeepsHolesIslandsAndTouchingRings) {
  const std::vector<Polygon> polygons{wound_polygon({square_ring(0, 0, 10),
                                                     square_ring(2, 2, 4),
                                                     square_ring(6, 6, 2),
                                                     {{5, 0}, {6, 1}, {4, 1}}}),
                                      wound_polygon({square_ring(3, 3, 1)}),
                                      wound_polygon({square_ring(10, 10, 1)})};
  EXPECT_EQ(area_of_sound(triangulate(polygons)), 100 - 16 - 4 - 1 + 1 + 1);
}

TEST(Triangulate, UsesCollinearVerticesWithoutFlatTriangles) {
  const Polygon polygon{{{{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}}};
  const Triangulation mesh = triangulate({&polygon, 1});
  EXPECT_EQ(area_of_sound(mesh), 4);
  EXPECT_EQ(mesh.indices.size(), 3 * 6);
}

TEST(Triangulate, RepairsABowTieAndAClockwiseRing) {
  const Polygon bow_tie{{{{0, 0}, {2, 2}, {2, 0}, {0, 2}}}};
  EXPECT_FALSE(are_valid_polygons({&bow_tie, 1}));
  EXPECT_EQ(area_of_sound(triangulate({&bow_tie, 1})), 2);
  const Polygon clockwise{{{{0, 0}, {0, 2}, {2, 0}}}};
  EXPECT_EQ(area_of_sound(triangulate({&clockwise, 1})), 2);
  EXPECT_TRUE(triangulate({}).indices.empty());
}

// On so small a grid most vertices are collinear with, or on top of, others.
RC_GTEST_PROP(Triangulate, KeepsTheAreaThatGeosFinds, (uint32_t seed)) {
  std::mt19937 random(seed);
  const Polygon tangle{{scribble(random, 12, 9), scribble(random, 5, 9)}};
  const std::vector<Polygon> valid = repair_polygons({&tangle, 1});
  RC_ASSERT(std::abs(area_of_sound(triangulate(valid)) - area_of_rings(valid)) < 1e-6);
}

RC_GTEST_PROP(Sweep, CancelsSharedEdgesOfRandomCells, (uint32_t seed)) {
  std::mt19937 random(seed);
  LatticeRings rings;
  int64_t halves = 0;
  for (int cell = 0; cell < 64; ++cell) {
    const glm::ivec2 low(cell % 8, cell / 8);
    for (const glm::ivec2 corner : {glm::ivec2(1, 0), glm::ivec2(0, 1)}) {
      if (random() % 3 == 0) continue;
      const glm::ivec2 first = corner.x == 1 ? low : low + 1;
      rings.points.insert(rings.points.end(), {first, low + corner, 2 * low + 1 - first});
      rings.end_ring();
      ++halves;
    }
  }
  Sweep sweep;
  RC_ASSERT(sweep.run(rings));
  RC_ASSERT(twice_swept_area(sweep) == halves);
}

RC_GTEST_PROP(Sweep, RefusesATangleOrCoversItExactly, (uint32_t seed)) {
  std::mt19937 random(seed);
  const Ring ring = scribble(random, 3 + static_cast<int>(random() % 6), 6);
  LatticeRings rings;
  for (const glm::dvec2& point : ring) rings.points.emplace_back(point);
  rings.end_ring();
  Sweep sweep;
  if (sweep.run(rings)) {
    RC_ASSERT(static_cast<double>(twice_swept_area(sweep)) == 2 * signed_area(ring));
  } else {
    RC_ASSERT(sweep.run(untangle_rings(rings)));
  }
}

// A square cut at random into convex parcels, whose corners lie on their neighbours' edges.
RC_GTEST_PROP(SnapRounder, KeepsAPartitionAPartition, (uint32_t seed)) {
  constexpr int shift = 20;
  std::mt19937 random(seed);
  const int cells = 2 + static_cast<int>(random() % 30);
  const int side = cells << shift;
  using Triangle = std::array<glm::ivec2, 3>;
  std::vector<Triangle> parcels{{{{0, 0}, {side, 0}, {side, side}}},
                                {{{0, 0}, {side, side}, {0, side}}}};
  for (int cut = 0; cut < 60; ++cut) {
    Triangle& parcel = parcels[random() % parcels.size()];
    std::rotate(parcel.begin(), parcel.begin() + random() % 3, parcel.end());
    const glm::ivec2 step = (parcel[1] - parcel[0]) / 4;
    if (parcel[0] + 4 * step != parcel[1]) continue;
    const glm::ivec2 on_edge = parcel[0] + step * static_cast<int>(1 + random() % 3);
    const Triangle other{on_edge, parcel[1], parcel[2]};
    parcel[1] = on_edge;
    parcels.push_back(other);
  }
  std::vector<glm::ivec2> hot;
  for (const Triangle& parcel : parcels) {
    for (const glm::ivec2 corner : parcel) hot.push_back(SnapRounder::cell_of(corner, shift));
  }
  const SnapRounder rounder(hot, shift);

  Sweep sweep;
  LatticeRings all;
  int64_t sum = 0;
  for (const Triangle& parcel : parcels) {
    LatticeRings own;
    for (size_t i = 0; i < 3; ++i) rounder.route(parcel.at(i), parcel.at((i + 1) % 3), own.points);
    own.end_ring();
    RC_ASSERT(sweep.run(own));
    sum += twice_swept_area(sweep);
    all.points.insert(all.points.end(), own.points.begin(), own.points.end());
    all.end_ring();
  }
  RC_ASSERT(sum == int64_t{2} * cells * cells);
  RC_ASSERT(sweep.run(all));
  RC_ASSERT(sweep.part_count() == 1U);
}

RC_GTEST_PROP(ClipRing, HalvesAddUpToTheWhole, (uint32_t seed)) {
  std::mt19937 random(seed);
  const Ring ring = scribble(random, 10, 9);
  Ring below;
  Ring above;
  clip_ring(ring, static_cast<int>(seed % 2), 4, Keep::below, below);
  clip_ring(ring, static_cast<int>(seed % 2), 4, Keep::above, above);
  RC_ASSERT(std::abs(signed_area(below) + signed_area(above) - signed_area(ring)) < 1e-9);
}

}  // namespace
}  // namespace talus
