#include "talus/core/summary.h"

#include <cmath>

#include "support/fixtures.h"

namespace talus {
namespace {

TEST(Summary, AddsCountsWhenMerging) {
  Summary one;
  one.count("faces_turned", 2);
  one.count("never", 0);
  one.warn("same");
  Summary other;
  other.count("faces_turned", 3);
  other.warn("same");
  one.merge(other);
  EXPECT_EQ(one.number("faces_turned"), 5);
  EXPECT_EQ(one.find("never"), nullptr);
  EXPECT_EQ(one.warnings().size(), 1U);
}

TEST(Summary, JsonIsValidForAnyTextAndNumber) {
  Summary summary;
  summary.set("name", "a\"b\n\xff地");
  summary.set("error_m", std::nan(""));
  EXPECT_EQ(summary.to_json(),
            R"({"name": "a\"b\n�地", "error_m": null, "notes": [], "warnings": []})");
}

TEST(Summary, TextShowsUnitsAndTables) {
  Summary row;
  row.set("level", 3);
  row.set("error_m", 0.25);
  Summary summary;
  summary.set("size_bytes", 8'410'000);
  summary.set("levels", Summary::Table{row});
  EXPECT_EQ(summary.to_text(), "size    8.41 MB\nlevels\n  level  error\n  3      0.25 m\n");
}

}  // namespace
}  // namespace talus
