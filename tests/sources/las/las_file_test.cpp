#include <cpl_vsi.h>

#include <limits>

#include "las_samples.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;

TEST_F(LasTest, EachFormatHasItsOwnClassesFlagsAndReturns) {
  for (uint8_t format = 0; format <= 10; ++format) {
    const LasSample sample{.version = 4, .format = format, .extra_bytes = 3, .count = 200};
    const std::vector<LasPoint> points = points_in(open(sample.bytes()));
    const Bytes stored = sample.points();
    ASSERT_EQ(points.size(), 200);
    for (uint32_t i = 0; i < 200; ++i) {
      const uint8_t* bytes = &stored[i * sample.point_size()];
      const int number = format < 6 ? bytes[14] % 8 : bytes[14] % 16;
      const int returns = format < 6 ? bytes[14] / 8 % 8 : bytes[14] / 16;
      ASSERT_EQ(points[i].position, sample.position(i));
      ASSERT_EQ(points[i].classification, format < 6 ? bytes[15] % 32 : bytes[16]);
      ASSERT_EQ(points[i].is_withheld, (bytes[15] & (format < 6 ? 128 : 4)) != 0);
      ASSERT_EQ(points[i].is_last_return, number == 0 || number >= returns);
    }
  }
}

TEST_F(LasTest, TheFirstVersionHasNoFlags) {
  const LasFile file = open(with_field<uint8_t>(LasSample{.version = 0}.bytes(), 227 + 15, 130));
  EXPECT_EQ(file.header().format, "LAS 1.0, point format 0");
  EXPECT_EQ(points_in(file)[0].classification, 130);
  EXPECT_FALSE(points_in(file)[0].is_withheld);
}

TEST_F(LasTest, EitherCountServes) {
  const Bytes bytes = LasSample{.version = 4, .format = 1}.bytes();
  EXPECT_EQ(points_in(open(with_field<uint32_t>(bytes, 107, 0))).size(), 20);
  EXPECT_EQ(points_in(open(with_field<uint64_t>(bytes, 247, 0))).size(), 20);
}

TEST_F(LasTest, HarmlessSlipsAreRead) {
  const Bytes bytes = LasSample{}.bytes();
  Bytes padded = bytes;
  padded.resize(1024);
  EXPECT_EQ(refusal(padded), "no error");
  EXPECT_EQ(refusal(with_field<uint32_t>(bytes, 100, 2)), "no error");
  EXPECT_EQ(refusal(with_field(bytes, 187, 5e5 + 0.009)), "no error");
  EXPECT_EQ(refusal(with_field(bytes, 203, 5e6 + 0.5)), "no error");
}

TEST_F(LasTest, AFileMayBeEmpty) {
  const LasFile file = open(with_field(LasSample{.count = 0}.bytes(), 131, 0.0));
  EXPECT_TRUE(file.parts().empty());
  EXPECT_TRUE(file.header().bounds.empty());
}

TEST_F(LasTest, ALyingHeaderIsNamed) {
  const Bytes bytes = LasSample{.version = 4,
                                .format = 6,
                                .records = {las_record("a", 1, bytes_of("bc"))},
                                .extended_records = {las_record("d", 1, bytes_of("e"), true)}}
                          .bytes();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  const std::vector<std::pair<Bytes, std::string>> lies{
      {with_field<uint8_t>(bytes, 24, 2), "LAS 2.4"},
      {with_field<uint16_t>(bytes, 94, 227), "claims 227 bytes"},
      {with_field<uint32_t>(bytes, 96, 10), "from byte 10"},
      {with_field<uint32_t>(bytes, 96, 1U << 31), "cut short"},
      {with_field<uint32_t>(bytes, 100, 1U << 31), "variable-length records"},
      {with_field<uint8_t>(bytes, 104, 11), "point format 11"},
      {with_field<uint8_t>(bytes, 104, 134), "no record that says how"},
      {with_field<uint16_t>(bytes, 105, 0), "record length of 0"},
      {with_field(bytes, 139, 0.0), "y a scale of 0"},
      {with_field(bytes, 147, nan), "z a scale of nan"},
      {with_field(bytes, 179, nan), "bounds for x"},
      {with_field(bytes, 179, 1e300), "bounds for x"},
      {with_field(bytes, 179, 5e5 + 1), "outside the bounds"},
      {with_field<uint64_t>(bytes, 235, ~0ULL), "cut short"},
      {with_field<uint32_t>(bytes, 243, ~0U), "extended records"},
      {with_field<uint64_t>(bytes, 247, 1ULL << 63), "the file holds 20"},
      {with_field<uint64_t>(bytes, 247, 19), "more follow"},
      {with_field<uint64_t>(bytes, 247, 0), "more follow"},
      {with_field<uint16_t>(bytes, 375 + 20, 3), "runs into the points"},
      {with_field<uint64_t>(bytes, bytes.size() - 41, ~0ULL), "cut short"},
      {with_field(bytes, 0, std::to_array("<!DOCTYPE html>")), "web page"},
      {with_field(bytes, 0, std::to_array("x,y,z")), "no LAS or LAZ file"},
  };
  for (const auto& [lie, words] : lies)
    EXPECT_THAT(refusal(lie), ::testing::AllOf(HasSubstr("cloud.las: "), HasSubstr(words)));
}

TEST_F(LazTest, EveryPrefixIsRefused) {
  const LasSample wide{.version = 4,
                       .format = 6,
                       .count = 3,
                       .extended_records = {las_record("a", 1, bytes_of("b"), true)}};
  const std::string path = "/vsimem/prefix.laz";
  for (const Bytes& whole :
       {LasSample{.count = 3}.bytes(), wide.bytes(), rewritten(LasSample{.count = 3}.bytes(), true),
        rewritten(wide.bytes(), true)}) {
    for (size_t size = 0; size < whole.size(); ++size) {
      Bytes prefix(whole.begin(), whole.begin() + size);
      VSIFCloseL(VSIFileFromMemBuffer(path.c_str(), prefix.data(), size, FALSE));
      EXPECT_THAT(error_of([&] { points_in(LasFile(path, summary)); }), HasSubstr(path)) << size;
      VSIUnlink(path.c_str());
    }
  }
}

TEST_F(LasTest, AFileMayBeGzippedOrInAZip) {
  const LasSample sample{.count = 300};
  for (const std::string& path : {"/vsigzip/" + (folder / "a.las.gz").string(),
                                  "/vsizip/" + (folder / "a.zip/in/A.LAS").string()}) {
    const Bytes bytes = sample.bytes();
    VSILFILE* packed = VSIFOpenL(path.c_str(), "wb");
    VSIFWriteL(bytes.data(), 1, bytes.size(), packed);
    VSIFCloseL(packed);
    EXPECT_TRUE(has_las_name(path));
    const LasFile file(path, summary);
    EXPECT_EQ(points_in(file, {{{}, 299, 1}})[0].position, sample.position(299));
    EXPECT_EQ(points_in(file).size(), 300);
  }
}

TEST_F(LasTest, ManyFilesShareAFewOpenOnes) {
  const auto open_count = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  std::vector<LasFile> files{open(LasSample{}.bytes())};
  const auto before = open_count();
  for (int i = 0; i < 100; ++i)
    points_in(files.emplace_back(std::string(files[0].path()), summary));
  EXPECT_LE(open_count(), before + 32);
  files.clear();
  EXPECT_EQ(open_count(), before);
}

TEST(LasName, IsThatBeforeAQuery) {
  EXPECT_TRUE(has_las_name("/vsicurl/https://example.org/a.copc.LAZ?key=b.tif"));
  EXPECT_FALSE(has_las_name("/vsicurl/https://example.org/a.tif?from=b.laz"));
  EXPECT_TRUE(has_las_name("what?/a.las"));
  EXPECT_FALSE(has_las_name("atlas"));
}

TEST_F(LasTest, RewritingChangesOnlyTheClasses) {
  for (const uint8_t format : {3, 8}) {
    const LasSample sample{.version = 4, .format = format, .extra_bytes = 2};
    Bytes wanted = sample.bytes();
    rewrite_classes(open(wanted), folder / "out.las", false, [](std::span<LasPoint> points) {
      for (LasPoint& point : points) point = {.classification = 9};
    });
    for (size_t at = 375; at < wanted.size(); at += sample.point_size()) {
      uint8_t& byte = wanted[at + (format < 6 ? 15 : 16)];
      byte = format < 6 ? byte / 32 * 32 + 9 : 9;
    }
    EXPECT_EQ(read_file(folder / "out.las"), wanted);
  }
}

TEST_F(LazTest, AFailedWriteIsAnError) {
  const LasFile file = open(LasSample{.count = 2000}.bytes());
  for (const bool compressed : {false, true}) {
    EXPECT_THAT(error_of([&] { rewrite_classes(file, "/dev/full", compressed, [](auto) {}); }),
                HasSubstr("No space left"));
  }
}

using RealDataLas = RealData;

/// The counts, mean heights and mean classes are PDAL's.
TEST_F(RealDataLas, AgreesWithPdal) {
  const std::vector<std::tuple<std::string, size_t, double, double>> clouds{
      {"autzen/autzen-thin-srs.las", 10'653, 434.3918, 1.2552},
      {"autzen/autzen_trim.laz", 110'000, 430.3375, 1.2373},
      {"ign/merged.copc.laz", 405'937, 25.4638, 3.8595},
      {"isprs/samp11-utm.laz", 38'010, 356.1714, 1.1463},
      {"reunion_unclassified.laz", 59'712, 172.6004, 1.0032}};
  for (const auto& [name, count, height, kind] : clouds) {
    Summary summary;
    const LasFile file(data("lidar/" + name).string(), summary);
    const std::vector<LasPoint> points = points_in(file);
    glm::dvec2 sum(0);
    for (const LasPoint& point : points) sum += glm::dvec2(point.position.z, point.classification);
    EXPECT_EQ(points.size(), count);
    EXPECT_NEAR(sum.x / count, height, 1e-4);
    EXPECT_NEAR(sum.y / count, kind, 1e-4);
    EXPECT_FALSE(file.header().crs.empty());
    EXPECT_TRUE(summary.warnings().empty());
  }
}

}  // namespace
}  // namespace talus::testing
