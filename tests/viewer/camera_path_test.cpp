#include "viewer/scene/camera_path.h"

#include <gtest/gtest.h>

#include <glm/geometric.hpp>

namespace talus::testing {
namespace {

TEST(CameraPath, CurvePassesThroughEachCameraWithoutJumps) {
  const std::vector<CameraPose> path{
      {{0, 0, 0}, {1, 1, 1}}, {{10, 0, 5}, {2, 2, 2}}, {{10, 10, 0}, {3, 3, 3}}};
  for (int i = 0; i < 3; ++i) EXPECT_EQ(viewer::pose_along(path, i / 2.0).eye, path[i].eye);
  for (int i = 0; i < 100; ++i) {
    EXPECT_LT(glm::distance(viewer::pose_along(path, i / 100.0).eye,
                            viewer::pose_along(path, (i + 1) / 100.0).eye),
              0.35);
  }
}

}  // namespace
}  // namespace talus::testing
