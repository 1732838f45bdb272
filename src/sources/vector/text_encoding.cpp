#include "sources/vector/text_encoding.h"

#include <cpl_string.h>

namespace talus {
namespace {

void append_code_point(std::string& text, char32_t code) {
  const auto put = [&](char32_t byte) { text += static_cast<char>(byte); };
  if (code < 0x80) return put(code);
  const int tails = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  put((0xff80U >> tails) | (code >> (6 * tails)));
  for (int i = tails - 1; i >= 0; --i) put(0x80 | ((code >> (6 * i)) & 0x3f));
}

std::string utf16_to_utf8(std::string_view bytes, bool big_endian) {
  const auto unit = [&](size_t at) -> char32_t {
    const auto first = static_cast<unsigned char>(bytes[at]);
    const auto second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if (code >> 10 == 0x36 && at + 3 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10 | (unit(at) & 0x3ff));
    }
    append_code_point(text, code >> 11 == 0x1b ? U'\ufffd' : code);
  }
  return text;
}

}  // namespace

bool force_utf8(std::string& text) {
  if (CPLIsUTF8(text.data(), static_cast<int>(text.size())) != 0) return false;
  constexpr std::u32string_view from_0x80 =
      U"€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
  static_assert(from_0x80.size() == 32);
  std::string recoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    append_code_point(recoded, byte >> 5 == 4 ? from_0x80[byte - 0x80] : byte);
  }
  text = std::move(recoded);
  return true;
}

std::string decode_text_file(std::string_view bytes) {
  constexpr std::string_view mark = "\xef\xbb\xbf";
  std::string text;
  if (bytes.size() >= 2 && (bytes.starts_with("\xff\xfe") || bytes[1] == 0)) {
    text = utf16_to_utf8(bytes, false);
  } else if (bytes.size() >= 2 && (bytes.starts_with("\xfe\xff") || bytes[0] == 0)) {
    text = utf16_to_utf8(bytes, true);
  } else {
    text = bytes;
    force_utf8(text);
  }
  while (text.starts_with(mark)) text.erase(0, mark.size());
  return text;
}

}  // namespace talus
