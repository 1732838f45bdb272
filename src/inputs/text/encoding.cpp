#include "inputs/text/encoding.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <memory>

#include "core/fail.h"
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
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes.data());
  utf8.append(bytes.begin(), bytes.begin() + length);
}

std::string case_folded(std::string_view utf8) {
  utf8proc_uint8_t* folded = nullptr;
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(utf8.data()),
                                   std::ssize(utf8), &folded, UTF8PROC_CASEFOLD);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(folded, std::free);
  return length < 0 ? std::string(utf8) : std::string(folded, folded + length);
}

size_t append_utf16(std::string_view text, TextEncoding encoding, std::string& utf8) {
  iconv_t opened =
      iconv_open("UTF-8", encoding == TextEncoding::utf16_little ? "UTF-16LE" : "UTF-16BE");
  if (reinterpret_cast<intptr_t>(opened) == -1) fail("this system's iconv cannot read UTF-16");
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  char* in = const_cast<char*>(text.data());
  size_t in_left = text.size();
  for (int fault = E2BIG; fault == E2BIG || fault == EILSEQ;) {
    std::array<char, 4096> block;
    char* out = block.data();
    size_t out_left = block.size();
    fault = iconv(opened, &in, &in_left, &out, &out_left) == static_cast<size_t>(-1) ? errno : 0;
    utf8.append(block.data(), out);
    if (fault == EILSEQ) {
      // This is half of a surrogate pair.
      utf8 += "\ufffd";
      in += 2;
      in_left -= 2;
    }
  }
  return text.size() - in_left;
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
