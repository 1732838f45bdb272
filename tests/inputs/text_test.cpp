#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"
#include "talus/core/error.h"

namespace talus {
namespace {

using namespace std::string_view_literals;

std::string decoded_text(std::string_view bytes, const std::string& encoding) {
  std::string storage;
  return std::string(decoded(bytes, encoding, storage));
}

TEST(Decoder, PiecesGiveTheSameTextWhereverTheyAreCut) {
  constexpr std::string_view bytes = "\xfe\xff\x01\x41\x00\xf3\xd8\x3c\xdf\x0b\x00z"sv;
  for (size_t cut = 2; cut <= bytes.size(); ++cut) {
    TextDecoder decoder("");
    std::string text;
    decoder.append(bytes.substr(0, cut), text);
    decoder.append(bytes.substr(cut), text);
    EXPECT_EQ(text, "Łó🌋z") << cut;
  }
}

TEST(Decoder, TextMayGrowPastOneBlock) {
  EXPECT_EQ(decoded_text(std::string(20'000, '\x57'), "UTF-16LE").size(), 30'000U);
}

TEST(Decoder, AByteOrderMarkCountsOverTheGivenEncoding) {
  EXPECT_EQ(decoded_text("\xa3\xf3\x64\x9f", "windows-1250"), "Łódź");
  EXPECT_EQ(decoded_text("\ufeffŁódź", "windows-1250"), "Łódź");
}

TEST(Decoder, BytesThatDoNotDecodeMatterOnlyWhereTheyAreUsed) {
  for (const char* encoding : {"", "windows-1252"}) {
    const std::string text = decoded_text("a\x81z", encoding);
    EXPECT_EQ(checked_text(text.substr(2), "a.csv"), "z");
    EXPECT_EQ(shown_text(text), "a\ufffdz");
    EXPECT_THAT([&] { checked_text(text, "a.csv"); },
                ::testing::ThrowsMessage<Error>(::testing::ContainsRegex("a.csv.*--encoding")));
  }
  EXPECT_THROW(check_encoding("klingon"), Error);
}

TEST(Decoder, AnXmlDeclarationNamesTheEncoding) {
  EXPECT_EQ(xml_encoding("<?xml version='1.0' encoding = 'Shift_JIS'?><a/>"), "Shift_JIS");
  EXPECT_EQ(xml_encoding(R"(<?xml version="1.0"?><a encoding="x"/>)"), "");
  EXPECT_EQ(xml_encoding(R"(<?xml version="1.0" encoding="utf-16"?><a/>)"), "");
}

TEST(Words, CaseIsFoldedInAnyScript) {
  EXPECT_EQ(case_folded("ŁĄKA Żółta.INC"), "łąka żółta.inc");
  EXPECT_EQ(case_folded("ГОРА"), "гора");
  EXPECT_EQ(case_folded(""), "");
}

}  // namespace
}  // namespace talus
