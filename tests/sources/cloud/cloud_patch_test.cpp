#include "sources/cloud/cloud_patch.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <random>
#include <set>

#include "../las/las_samples.h"
#include "geometry/scattered/delaunay_triangles.h"

namespace talus::testing {
namespace {

struct ClassedPoint {
  /// In centimetres.
  glm::ivec3 position;
  uint8_t classification;
};

constexpr int town_side = 9'000;

/// Ground with roofs, ponds and empty places, some of which cross the outline.
std::vector<ClassedPoint> random_town(std::mt19937& random) {
  const auto below = [&random](int end) { return static_cast<int>(random() % end); };
  constexpr std::array<uint8_t, 4> kinds{6, 6, las_class::water, las_class::low_noise};
  std::vector<std::pair<LatticeRect, uint8_t>> parts;
  for (int i = 0; i < 6; ++i) {
    const glm::ivec2 corner(below(town_side) - 1000, below(town_side) - 1000);
    parts.push_back({{corner, corner + glm::ivec2(below(3500), below(3500))}, kinds[below(4)]});
  }
  // On a coarse lattice, many points repeat or share a circle.
  const int step = below(2) == 0 ? 1 : 100;
  std::vector<ClassedPoint> points;
  for (int i = 0; i < 4000; ++i) {
    ClassedPoint point{{below(town_side / step) * step, below(town_side / step) * step, below(30)},
                       las_class::ground};
    for (const auto& [rect, kind] : parts) {
      if (rect.contains(point.position)) point.classification = kind;
    }
    if (point.classification != las_class::water || below(8) == 0) points.push_back(point);
  }
  return points;
}

Bytes las_of(std::span<const ClassedPoint> points) {
  const LasSample sample{.count = static_cast<uint32_t>(points.size())};
  Bytes bytes = sample.bytes();
  uint8_t* record = bytes.data() + bytes.size() - points.size() * sample.point_size();
  for (const ClassedPoint& point : points) {
    set_las_field(record, 0, point.position);
    set_las_field(record, 15, point.classification);
    record += sample.point_size();
  }
  return bytes;
}

using PlacedCorner = std::array<int, 3>;
using PlacedFace = std::array<PlacedCorner, 3>;

/// The triangles that meet `rect`, each with the normals at its corners.
std::map<PlacedFace, std::array<glm::vec3, 3>> faces_in(const CloudPatch& patch,
                                                        const LatticeRect& rect) {
  std::map<PlacedFace, std::array<glm::vec3, 3>> faces;
  for (const glm::uvec3 corners : patch.triangles) {
    if (!meets(rect, patch.vertices[corners.x], patch.vertices[corners.y],
               patch.vertices[corners.z]))
      continue;
    PlacedFace face{};
    std::array<glm::vec3, 3> normals{};
    for (int i = 0; i < 3; ++i) {
      const glm::ivec3& vertex = patch.vertices[corners[i]];
      face[i] = {vertex.x, vertex.y, vertex.z};
      normals[i] = patch.normals[corners[i]];
    }
    faces[face] = normals;
  }
  return faces;
}

RC_GTEST_PROP(CloudPatch, APartHasTheTrianglesAndNormalsOfTheWhole, (uint32_t seed)) {
  std::mt19937 random(seed);
  const TempFolder folder;
  Summary summary;
  const std::vector<SourceFile> files{
      {folder.write("town.las", text_of(las_of(random_town(random)))).string(), SourceKind::cloud}};
  SourceOptions options;
  options.cloud.widest_gap = random() % 2 == 0 ? 500 : 30;
  const PointStore store(open_clouds(files, options, summary), "", summary);
  const CoverMap map(store, 11 + static_cast<int>(random() % 2));
  const CloudPatch whole = triangulate_cloud(map, {store.extent(), store.extent(), true});

  for (int i = 0; i < 3; ++i) {
    const glm::ivec2 corner =
        store.extent().low + 10 * glm::ivec2(random() % town_side, random() % town_side);
    const LatticeRect rect{corner, corner + glm::ivec2(random() % 9000, random() % 9000)};
    const CloudPatch part = triangulate_cloud(map, {rect, rect, true});
    RC_ASSERT(faces_in(part, rect).size() == part.triangles.size());
    RC_ASSERT(faces_in(part, rect) == faces_in(whole, rect));
  }
}

TEST(DelaunayTriangles, ListsRepeatsAndUsesNone) {
  const std::vector<glm::ivec3> points{{0, 0, 1}, {0, 0, 2}, {9, 0, 3},
                                       {0, 9, 4}, {9, 0, 5}, {0, 0, 6}};
  std::vector<RepeatedPoint> repeats;
  const std::vector<glm::uvec3> triangles = delaunay_of_ordered(points, repeats);
  ASSERT_EQ(triangles.size(), 1);
  const std::set<uint32_t> corners{triangles[0].x, triangles[0].y, triangles[0].z};
  ASSERT_EQ(repeats.size(), 3);
  for (const auto& [repeat, kept] : repeats) {
    EXPECT_EQ(glm::ivec2(points[repeat]), glm::ivec2(points[kept]));
    EXPECT_TRUE(corners.contains(kept));
    EXPECT_FALSE(corners.contains(repeat));
  }
}

}  // namespace
}  // namespace talus::testing
