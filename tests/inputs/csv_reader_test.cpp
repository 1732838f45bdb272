#include "inputs/tables/csv_reader.h"

#include <algorithm>
#include <sstream>

#include "support/fixtures.h"

namespace talus::testing {
namespace {

using ::testing::HasSubstr;
using CsvNumbers = std::vector<double>;

bool names_x_and_y(std::span<const std::string> keys) {
  return std::ranges::count(keys, "x") > 0 && std::ranges::count(keys, "y") > 0;
}

CsvNumbers csv_numbers(const std::string& text) {
  std::istringstream input(text);
  CsvReader rows(input, "points.csv", names_x_and_y, "x and y");
  CsvNumbers numbers;
  while (rows.next()) {
    for (const char* key : {"x", "y"})
      numbers.push_back(rows.number(rows.column(key).value_or(9)).value_or(-1));
  }
  return numbers;
}

std::string csv_refusal(const std::string& text) {
  return error_of([&] { csv_numbers(text); });
}

TEST(CsvReader, SpreadsheetsGiveTheSameNumbersAsPlainFiles) {
  const std::string plain = "x,y\n500005,5199995.5\n-1234.25,7\n";
  std::string utf16 = "\xff\xfe";
  for (const char byte : plain) utf16 += {byte, '\0'};
  for (const std::string& text : std::initializer_list<std::string>{
           plain, utf16,
           ("\xef\xbb\xbfSurvey of the ramp\r\n\r\nX;Y;Z\r\n"
            "500005,0;5199995,5;500,75\r\n;;\r\n-1234,25;7;0\r\n\x1a"),
           "sep=\t\rY (m)\t X [m] \t\r5 199 995,5\t500.005\r7\t\u22121.234,25",
           ("# made by hand\n\"x\",\"y\",\n\"500,005\", \"5,199,995.50\",\n"
            "x,y\n# end of page\n-1.23425e3,+7\n"),
           "name|x|y\nH\xf6he|500'005|5199995.5\n\"two\nlines\"|-1234.25|7\n"}) {
    EXPECT_EQ(csv_numbers(text), (CsvNumbers{500005, 5199995.5, -1234.25, 7})) << text;
  }
}

TEST(CsvReader, KeepsTextAndCountsLines) {
  std::istringstream input("x,y,note\n1,2,\"say \"\"hi\"\",\nthen go\"\n\n3,4,H\xf6he\n5\n");
  CsvReader rows(input, "points.csv", names_x_and_y, "x and y", "windows-1252");
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(csv_field(rows.fields()[2]), "\"say \"\"hi\"\",\nthen go\"");
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(rows.fields()[2], "Höhe");
  EXPECT_EQ(rows.line(), 5);
  ASSERT_TRUE(rows.next());
  EXPECT_EQ(rows.number(1), std::nullopt);
  EXPECT_FALSE(rows.next());
}

TEST(CsvReader, RowsMayStraddleItsBuffer) {
  std::string text = "x,y\r\n";
  for (int i = 0; i < 30000; ++i) text += std::to_string(i) + ",1\r\n";
  const CsvNumbers numbers = csv_numbers(text);
  ASSERT_EQ(numbers.size(), 60000);
  for (size_t i = 0; i < 30000; ++i) ASSERT_EQ(numbers[2 * i], i);
}

TEST(CsvReader, RefusesWhatItCannotBeSureOf) {
  EXPECT_THAT(csv_refusal("x;y\n1,234;5\n"),
              HasSubstr("points.csv:2: \"1,234\" could be 1234 or 1.234"));
  EXPECT_EQ(csv_numbers("x;y\n1,234;5\n0,5;6\n"), (CsvNumbers{1.234, 5, 0.5, 6}));
  EXPECT_THAT(csv_refusal("x,y\n1,5,2,5\n"), HasSubstr("points.csv:2: the row has 4 fields"));
  EXPECT_THAT(csv_refusal("x,y\n1,2\n3,n/a\n"), HasSubstr("points.csv:3: expected a number for y"));
  EXPECT_THAT(csv_refusal("x,y\n1,nan\n"), HasSubstr("expected a number"));
  EXPECT_THAT(csv_refusal("x,y\n\"1,2\n3,4\n"), HasSubstr("points.csv:2: a quote opens"));
  EXPECT_THAT(csv_refusal("east,north\n1,2\n"), HasSubstr("names x and y"));
  EXPECT_THAT(csv_refusal("x,y,X\n1,2,3\n"), HasSubstr("two columns"));
  EXPECT_THAT(csv_refusal("PK\x03\x04 and so on"), HasSubstr("Save the sheet as CSV"));
  EXPECT_THAT(csv_refusal(std::string(2 * CsvReader::max_row_bytes, 'x')),
              HasSubstr("longer than"));
}

}  // namespace
}  // namespace talus::testing
