#include "formats/table_json.h"

#include "support/fixtures.h"

namespace talus {
namespace {

TEST(TableJson, NumbersThatMustBeWholeAreRefusedOtherwise) {
  const auto is_refused = ::testing::HasSubstr("is not a whole number");
  EXPECT_THAT(testing::error_of([] { static_cast<void>(decode_counts(R"({"a": 7e27})")); }),
              is_refused);

  TerrainTable table;
  table.layers[Layer::mesh].rules = 12345;
  std::string text = encode_table(table);
  EXPECT_EQ(decode_table(text).layers.at(Layer::mesh).rules, 12345);
  text.replace(text.find("12345"), 5, "7e27");
  EXPECT_THAT(testing::error_of([&] { static_cast<void>(decode_table(text)); }), is_refused);
}

}  // namespace
}  // namespace talus
