#include "viewer/scene/camera_path.h"

#include <gtest/gtest.h>

#include <glm/geometric.hpp>

#include "support/fixtures.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;
using viewer::parse_camera_path;

TEST(CameraPath, ReadsWhatSpreadsheetsSave) {
  for (const char* text : {
           "1.5,2,3,4,5,6\n7,8,9,10,11,-12",
           "\xef\xbb\xbf\"eye x\",y,z,look x,y,z\r\n1.5, 2, 3, 4, 5, "
           "+6,\r\n\r\n7,8,9,10,11,-12\r\n",
           "# a flight\r1,5;2;3;4;5;6\r\"7\";8;9;10;11;-12\r;;;;;\r",
           "1.5\t2\t3\t4\t5\t6\n7\t8\t9\t10\t11\t-1.2e1\n",
       }) {
    const std::vector<CameraPose> path = parse_camera_path(text, "path.csv");
    ASSERT_EQ(path.size(), 2U) << text;
    EXPECT_EQ(path[0].eye, glm::dvec3(1.5, 2, 3));
    EXPECT_EQ(path[1].look, glm::dvec3(10, 11, -12));
  }
}

TEST(CameraPath, NamesTheLineThatIsWrong) {
  const auto error = [](std::string_view text) {
    return error_of([&] { (void)parse_camera_path(text, "path.csv"); });
  };
  EXPECT_THAT(error("1,2,3,4,5,6\r\n1,2,3,4,5\r\n"), HasSubstr("path.csv:2: expected six"));
  EXPECT_THAT(error("1,2,3,4,5,6,7"), HasSubstr("path.csv:1"));
  EXPECT_THAT(error("1,2,nan,4,5,6"), HasSubstr("path.csv:1"));
  EXPECT_THAT(error("n/a,2,3,4,5,6\n1,2,3,4,5,6"), HasSubstr("path.csv:1"));
  EXPECT_THAT(error("look_x,look_y,look_z,x,y,z\n1,2,3,4,5,6"), HasSubstr("in the order"));
  EXPECT_THAT(error("x,y,z\n"), HasSubstr("no cameras"));
  EXPECT_THAT(error({"1\0,\0", 4}), HasSubstr("UTF-16"));
}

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
