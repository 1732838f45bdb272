#include <ogr_spatialref.h>

#include <map>

#include "inputs/crs/crs.h"
#include "las_samples.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr double survey_foot = 1200.0 / 3937;

std::string first_wkt_of(const char* name) {
  OGRSpatialReference crs;
  crs.SetFromUserInput(name);
  char* text = nullptr;
  crs.exportToWkt(&text);
  const std::string wkt = text;
  CPLFree(text);
  return wkt + '\0';
}

Bytes wkt_record(const std::string& wkt, bool extended = false) {
  return las_record("LASF_Projection", 2112, bytes_of(wkt), extended);
}

/// `numbers` are the keys whose values are the doubles of another record, in order.
Bytes keys_record(const std::map<uint16_t, uint16_t>& codes,
                  const std::vector<uint16_t>& numbers = {}) {
  using Key = std::array<uint16_t, 4>;
  ByteWriter keys;
  keys.put(Key{1, 1, 0, static_cast<uint16_t>(codes.size() + numbers.size() + 1)});
  for (const auto& [id, code] : codes) keys.put(Key{id, 0, 1, code});
  for (uint16_t at = 0; const uint16_t id : numbers) keys.put(Key{id, 34736, 1, at++});
  keys.put(Key{});
  return las_record("LASF_Projection", 34735, keys.take());
}

class LasCrsTest : public LasTest {
 protected:
  CrsInfo crs_of(const LasSample& sample) {
    const LasHeader header = open(sample.bytes()).header();
    height_unit = header.height_unit.value_or(0);
    return describe_crs(header.crs);
  }

  double height_unit = 0;
};

TEST_F(LasCrsTest, TheHeaderChoosesBetweenWktAndKeys) {
  const std::vector records{wkt_record(first_wkt_of("EPSG:32633")), keys_record({{3072, 32632}})};
  EXPECT_THAT(crs_of({.version = 4, .records = records}).name, StartsWith("EPSG:32632"));
  EXPECT_THAT(crs_of({.version = 4, .encoding = 16, .records = records}).name,
              StartsWith("EPSG:32633"));
  EXPECT_THAT(crs_of({.records = {records[0]}}).name, StartsWith("EPSG:32633"));
  EXPECT_THAT(
      crs_of({.version = 4, .encoding = 16, .records = {wkt_record("''"), records[1]}}).name,
      StartsWith("EPSG:32632"));
  EXPECT_TRUE(summary.warnings().empty());
}

TEST_F(LasCrsTest, WktMayFollowThePoints) {
  const Bytes record = wkt_record(first_wkt_of("EPSG:26910+6360"), true);
  EXPECT_EQ(crs_of({.version = 4, .extended_records = {record}}).unit, 1);
  EXPECT_NEAR(height_unit, survey_foot, 1e-12);
}

TEST_F(LasCrsTest, TheKeysForUnitsCountOverTheCodes) {
  for (const auto& [vertical, datum] : {std::pair{5703, 0}, {5103, 5703}, {32767, 5703}}) {
    const CrsInfo crs = crs_of(
        {.records = {keys_record(
             {{3072, 26995}, {3076, 9003}, {4096, vertical}, {4098, datum}, {4099, 9003}})}});
    EXPECT_NEAR(crs.unit, survey_foot, 1e-12);
    EXPECT_THAT(crs.vertical_name, HasSubstr("NAVD88"));
    EXPECT_NEAR(crs.vertical_unit.value_or(0), survey_foot, 1e-12);
    EXPECT_EQ(height_unit, survey_foot);
  }
  EXPECT_TRUE(summary.warnings().empty());
}

TEST_F(LasCrsTest, KeysGiveTheUnitOfHeightsThatWktLacks) {
  const std::vector records{wkt_record(first_wkt_of("EPSG:32633")), keys_record({{4099, 9002}})};
  EXPECT_EQ(crs_of({.version = 4, .format = 6, .records = records}).vertical_name, "");
  EXPECT_EQ(height_unit, 0.3048);
}

TEST_F(LasCrsTest, KeysMayDefineAProjection) {
  const Bytes keys = keys_record({{2048, 4326}, {3072, 32767}, {3075, 1}, {3076, 9001}},
                                 {3080, 3081, 3082, 3083, 3092});
  ByteWriter numbers;
  numbers.put_array(std::array{15.0, 0.0, 5e5, 0.0, 0.9996});
  const CrsInfo crs =
      crs_of({.records = {keys, las_record("LASF_Projection", 34736, numbers.take())}});
  EXPECT_TRUE(same_crs(crs.horizontal, "EPSG:32633"));
  EXPECT_EQ(crs_of({.records = {keys}}).name, "");
  EXPECT_THAT(summary.warnings(), ::testing::ElementsAre(HasSubstr("GeoTIFF keys")));
}

TEST_F(LasCrsTest, ACompoundCrsMayHaveABracketAstray) {
  std::string wkt = first_wkt_of("EPSG:26910+6360");
  wkt.insert(wkt.find(",VERT_CS"), "]");
  EXPECT_THAT(crs_of({.records = {wkt_record(wkt)}}).name, StartsWith("EPSG:26910"));
  EXPECT_NEAR(height_unit, survey_foot, 1e-12);
}

TEST_F(LasCrsTest, ARecordThatMakesNoSenseIsNamedAndAPrjFileServes) {
  EXPECT_EQ(crs_of({.records = {wkt_record("unknown"), keys_record({{3072, 17}})}}).name, "");
  EXPECT_THAT(summary.warnings(),
              ::testing::ElementsAre(HasSubstr("GeoTIFF keys"), HasSubstr("unknown")));
  folder.write("cloud.prj", first_wkt_of("EPSG:32633").c_str());
  EXPECT_THAT(crs_of({}).name, StartsWith("EPSG:32633"));
}

}  // namespace
}  // namespace talus::testing
