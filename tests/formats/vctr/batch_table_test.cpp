#include <gtest/gtest.h>

#include "formats/vctr/layouts.h"

namespace talus {
namespace {

TEST(BatchTable, ControlCharactersAreSpelledByNumber) {
  const std::vector<PropertyColumn> columns{{"a\tb", {std::string("\b\n\f\r\x01\\n\"ł\\")}}};
  const std::string text = vctr::encode_batch_table(columns, std::vector<uint32_t>{0});
  EXPECT_EQ(text, R"({"a\u0009b":["\u0008\u000a\u000c\u000d\u0001\\n\"ł\\"]})");
  EXPECT_EQ(vctr::decode_batch_table(bytes_of(text), {}, 0).at(0).values, columns[0].values);
}

}  // namespace
}  // namespace talus
