#include "inputs/text/encoding.h"

#include <gtest/gtest.h>

namespace talus {
namespace {

TEST(Encoding, Utf16KeepsPairsAndLeavesAnUnfinishedOneForLater) {
  // The letter ł, a mountain, half of a pair, the letter a, and the first half of a mountain.
  const std::string_view text("\x01\x42\xd8\x3d\xdd\xfb\xdc\x00\x00\x61\xd8\x3d", 12);
  std::string utf8;
  EXPECT_EQ(append_utf16(text, TextEncoding::utf16_big, utf8), 10U);
  EXPECT_EQ(utf8, "ł\U0001f5fb\ufffda");
}

TEST(Encoding, LongUtf16IsReadWhole) {
  std::string utf8;
  EXPECT_EQ(append_utf16(std::string(20'001, '\x57'), TextEncoding::utf16_little, utf8), 20'000U);
  EXPECT_EQ(utf8.size(), 30'000U);
}

TEST(Encoding, CaseIsFoldedInAnyScript) {
  EXPECT_EQ(case_folded("ŁĄKA Żółta.INC"), "łąka żółta.inc");
  EXPECT_EQ(case_folded("ГОРА"), "гора");
  EXPECT_EQ(case_folded(""), "");
}

}  // namespace
}  // namespace talus
