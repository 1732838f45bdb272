#include "talus/jobs/camera_path.h"

#include "support/fixtures.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

TEST(CameraPath, ReadsWhatSpreadsheetsSave) {
  for (const char* text : {
           "1.5,2,3,4,5,6\n7,8,9,10,11,-12",
           ("\xef\xbb\xbf\"eye x\",y,z,look x,y,z\r\n"
            "1.5, 2, 3, 4, 5, +6,\r\n\r\n7,8,9,10,11,-12\r\n"),
           "#Go!,fast\n1.5,2,3,4,5,6\n  # indented, note\n#Right?, maybe\n7,8,9,10,11,-12",
           "1.5,2,3,4,5,6\n\"# note, quoted\",,,,,\n7,8,9,10,11,-12",
           "# a flight\r1,5;2;3;4;5;6\r\"7\";8;9;10;11;-12\r;;;;;\r",
           "1.5\t2\t3\t4\t5\t6\n7\t8\t9\t10\t11\t-1.2e1\n",
           "Flight\n\n#0,0,0,0,0,0\n1.5|2|3|4|5|6\n#0|0|0|0|0|0\n7|8|9|10|11|-12\n",
           "1,5;2,0;3,0;4,0;5,0;6\n7;8;9;10;11;-12\n",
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
  EXPECT_THAT(error("1,2,3,4,5,6\n#REF!,2,3,4,5,6"), HasSubstr("path.csv:2"));
  EXPECT_THAT(error("look_x,look_y,look_z,x,y,z\n1,2,3,4,5,6"), HasSubstr("in the order"));
  EXPECT_THAT(error("x,y,z\n"), HasSubstr("no cameras"));
  EXPECT_THAT(error({"1\0,\0", 4}), HasSubstr("path.csv:1: is not UTF-8"));
}

TEST(CameraPath, ReadsUtf16AndMayReturnToItsStart) {
  std::string text = "\xff\xfe";
  for (const char byte : std::string("1,2,3,4,5,6\n7,8,9,4,5,6\n1,2,3,4,5,6\n"))
    text += {byte, '\0'};
  const std::vector<CameraPose> path = parse_camera_path(text, "path.csv");
  ASSERT_EQ(path.size(), 3U);
  EXPECT_EQ(path[2].eye, glm::dvec3(1, 2, 3));
}

}  // namespace
}  // namespace talus::testing
