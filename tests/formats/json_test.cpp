#include "formats/json.h"

#include "support/fixtures.h"

namespace talus {
namespace {

TEST(Json, AnIntegerMustBeWholeAndFitItsType) {
  const auto read = [](const char* text) { return json_integer_if<int>(parse_json(text, "it")); };
  EXPECT_EQ(read("-2147483648"), INT32_MIN);
  EXPECT_EQ(read("2147483647"), INT32_MAX);
  EXPECT_EQ(read("4.0e1"), 40);
  for (const char* text : {"2147483648", "4294967301", "-2147483649", "18446744073709551615", "1.5",
                           "1e300", "-1e300", "\"1\"", "true", "null", "[1]"}) {
    EXPECT_EQ(read(text), std::nullopt) << text;
  }
  EXPECT_EQ(testing::error_of([] { std::ignore = json_integer<uint8_t>(-1, "depth"); }),
            "\"depth\" has -1, which is not a whole number from 0 to 255");
}

TEST(Json, DepthIsLimited) {
  const auto error = [](size_t depth) {
    const std::string text = std::string(depth, '[') + std::string(depth, ']');
    return testing::error_of([&] { std::ignore = parse_json(text, "the list"); });
  };
  EXPECT_EQ(error(64), "no error");
  EXPECT_EQ(parse_json(R"(["\"[[["])", "the list", 1).at(0), "\"[[[");
  EXPECT_EQ(error(65), "the list is nested more than 64 deep");
  EXPECT_EQ(error(100'000), "the list is nested more than 64 deep");
}

}  // namespace
}  // namespace talus
