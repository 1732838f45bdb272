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

}  // namespace talus
