#include "inputs/text/encoding.h"

#include <cpl_conv.h>
#include <cpl_string.h>

#include <algorithm>

#include "core/text.h"
#include "inputs/gdal/gdal_session.h"

namespace talus {

TextEncoding take_byte_order_mark(std::string_view& start) {
  const auto take = [&start](std::string_view mark) {
    const bool found = start.starts_with(mark);
    if (found) start.remove_prefix(mark.size());
    return found;
  };
  if (take("\xff\xfe")) return TextEncoding::utf16_little;
  if (take("\xfe\xff")) return TextEncoding::utf16_big;
  if (take("\xef\xbb\xbf") || start.size() < 4) return TextEncoding::bytes;
  const auto zero = [&start](size_t i) { return start[i] == '\0'; };
  if (!zero(0) && zero(1) && !zero(2) && zero(3)) return TextEncoding::utf16_little;
  if (zero(0) && !zero(1) && zero(2) && !zero(3)) return TextEncoding::utf16_big;
  return TextEncoding::bytes;
}

void append_utf8(char32_t character, std::string& utf8) {
  if (character < 0x80) {
    utf8 += static_cast<char>(character);
    return;
  }
  const unsigned tail = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  utf8 += static_cast<char>((0xff80U >> tail) | (character >> (6 * tail)));
  for (unsigned i = tail; i-- > 0;) {
    utf8 += static_cast<char>(0x80 | ((character >> (6 * i)) & 0x3f));
  }
}

size_t append_utf16(std::string_view text, TextEncoding encoding, std::string& utf8) {
  const size_t high = encoding == TextEncoding::utf16_little ? 1 : 0;
  const auto unit = [&](size_t at) {
    return static_cast<char32_t>(static_cast<uint8_t>(text[at + high]) << 8 |
                                 static_cast<uint8_t>(text[at + 1 - high]));
  };
  size_t at = 0;
  for (; at + 2 <= text.size(); at += 2) {
    char32_t character = unit(at);
    if ((character & 0xfc00) == 0xd800) {
      if (at + 4 > text.size()) break;
      if ((unit(at + 2) & 0xfc00) == 0xdc00) {
        at += 2;
        character = 0x10000 + ((character & 0x3ff) << 10) + (unit(at) & 0x3ff);
      }
    }
    append_utf8(character >= 0xd800 && character < 0xe000 ? 0xfffd : character, utf8);
  }
  return at;
}

std::string as_utf8(std::string_view text, const char* code_page) {
  std::string own(text);
  const auto is_ascii = [](char byte) { return static_cast<uint8_t>(byte) < 0x80; };
  if (std::ranges::all_of(text, is_ascii) || CPLIsUTF8(own.c_str(), -1) != 0) return own;
  const GdalSession quiet;
  char* recoded = CPLRecode(own.c_str(), code_page, CPL_ENC_UTF8);
  own = recoded;
  CPLFree(recoded);
  return own;
}

}  // namespace talus
