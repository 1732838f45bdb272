#include "vectors/attribute_filter.h"

#include "core/nearest_name.h"
#include "support/fixtures.h"

namespace talus {
namespace {

using ::testing::HasSubstr;

bool road_matches(const char* filter) {
  const Feature road{1,
                     "lines",
                     {{"highway", std::string("primary")},
                      {"name", std::string("L'Aldosa Höhe")},
                      {"lanes", std::string("2")},
                      {"tunnel", std::string("no")},
                      {"addr:city", std::string("Ordino")},
                      {"Road Id", int64_t{9007199254740993}},
                      {"width", 7.5},
                      {"lit", true}}};
  return AttributeFilter(filter).matches(road);
}

TEST(AttributeFilter, MatchesAsSqlDoes) {
  for (const char* filter :
       {"", "highway = 'primary'", "HIGHWAY == \"primary\"", "highway in ('trunk','primary')",
        "lanes >= 2 AND width<8", "width BETWEEN 7 AND 8 AND lit", "name LIKE 'l''ald%h_he'",
        "bridge IS NULL", "name is not null", "NOT tunnel", "tunnel = false", "lit = 1",
        "bridge != 'yes'", "bridge NOT IN ('yes')", "addr:city='Ordino'", "width > -1e3",
        "\"Road Id\" = 9007199254740993", "bridge OR lit AND (tunnel OR lanes = 2)"}) {
    EXPECT_TRUE(road_matches(filter)) << filter;
  }
  for (const char* filter : {"highway = 'Primary'", "lanes > 2", "bridge", "bridge < 1", "tunnel",
                             "highway > 1", "name LIKE 'aldosa%'", "\"Road Id\" = 9007199254740992",
                             "(bridge OR lit) AND tunnel", "width NOT BETWEEN 7 AND 8"}) {
    EXPECT_FALSE(road_matches(filter)) << filter;
  }
}

TEST(AttributeFilter, SaysWhatItExpectedAndWhere) {
  const auto error = [](const std::string& text) {
    return testing::error_of([&] { std::ignore = AttributeFilter(text); });
  };
  EXPECT_THAT(error("highway = primary"), HasSubstr("text in single quotes at character 11"));
  EXPECT_THAT(error("name = 'open"), HasSubstr("a quote that is closed"));
  EXPECT_THAT(error("(a = 1"), HasSubstr("a closing bracket"));
  EXPECT_THAT(error("a = 1 b"), HasSubstr("AND, OR or the end"));
  EXPECT_THAT(error(std::string(100000, '(')), HasSubstr("nests"));
  EXPECT_THAT(AttributeFilter("a = 1 OR b OR a = 2").fields(), ::testing::ElementsAre("a", "b"));
}

TEST(NearestName, ForgivesSlipsAndCase) {
  const std::vector<std::string> names{"name", "landuse", "lanes", "natural"};
  EXPECT_EQ(nearest_name("LANDSUE", names), "landuse");
  EXPECT_EQ(nearest_name("lane", names), "lanes");
  EXPECT_EQ(name_distance("landsue", "landuse"), 1);
  EXPECT_EQ(nearest_name("x", {}), "");
}

}  // namespace
}  // namespace talus
