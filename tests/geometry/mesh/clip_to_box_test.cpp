#include "geometry/mesh/clip_to_box.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/plan_cross.h"

namespace talus {
namespace {

RC_GTEST_PROP(ClipToBox, ASlopingSquareKeepsItsPlaneAndTheSharedArea, ()) {
  const auto number = [] { return *rc::gen::inRange(-30, 130) / 10.0; };
  Box2 box;
  for (int i = 0; i < 2; ++i) box.add(glm::dvec2{number(), number()});
  const std::vector<glm::dvec3> square{{0, 0, 0}, {10, 0, 10}, {10, 10, 30}, {0, 10, 20}};
  const ClippedTriangles parts =
      clip_to_box(square, std::vector<glm::uvec3>{{0, 1, 2}, {0, 2, 3}}, box);

  double area = 0;
  for (const glm::uvec3 corners : parts.triangles) {
    const glm::dvec3 first = parts.positions[corners.x];
    area += plan_cross(glm::dvec2(parts.positions[corners.y] - first),
                       glm::dvec2(parts.positions[corners.z] - first)) /
            2;
  }
  const Box2 shared = box.intersection({{0, 0}, {10, 10}});
  RC_ASSERT(std::abs(area - (shared.empty() ? 0 : shared.size().x * shared.size().y)) < 1e-9);
  for (const glm::dvec3& point : parts.positions) {
    RC_ASSERT(box.grown(1e-9).contains(point));
    RC_ASSERT(std::abs(point.z - point.x - 2 * point.y) < 1e-9);
  }
}

}  // namespace
}  // namespace talus
