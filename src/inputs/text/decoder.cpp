#include "inputs/text/decoder.h"

#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <utility>

#include "core/fail.h"
#include "core/text.h"

namespace talus {
namespace {

/// No UTF-8 has this byte.
constexpr char undecoded_byte = '\xff';

/// Files with these names are in Windows' form of the encoding. iconv's own forms lack characters,
/// and its Shift_JIS turns each backslash into a yen sign.
using WindowsName = std::pair<std::string_view, const char*>;
constexpr auto windows_names = std::to_array<WindowsName>({{"shift_jis", "CP932"},
                                                           {"shift-jis", "CP932"},
                                                           {"sjis", "CP932"},
                                                           {"gb2312", "CP936"},
                                                           {"ks_c_5601-1987", "CP949"}});

/// Null for UTF-8.
std::shared_ptr<void> converter_from(const std::string& encoding) {
  const std::string name = lower_case(encoding);
  if (name.empty() || name == "utf-8" || name == "utf8") return nullptr;
  const auto* windows = std::ranges::find(windows_names, name, &WindowsName::first);
  iconv_t opened =
      iconv_open("UTF-8", windows != windows_names.end() ? windows->second : encoding.c_str());
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    fail("no encoding is called {}. Give --encoding a name such as windows-1252 or shift_jis.",
         quoted_excerpt(encoding));
  }
  return {opened, iconv_close};
}

/// Removes a byte-order mark from `bytes`, and returns what it declares, or else `encoding`.
std::string take_marked_encoding(std::string_view& bytes, const std::string& encoding) {
  using Mark = std::pair<std::string_view, const char*>;
  for (const auto& [mark, name] :
       {Mark{"\xef\xbb\xbf", "UTF-8"}, {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}}) {
    if (!bytes.starts_with(mark)) continue;
    bytes.remove_prefix(mark.size());
    return name;
  }
  return encoding;
}

/// The length of the character that `text` starts with, or 0 if that is none.
size_t character_length(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       std::ssize(text), &code);
  return length > 0 && code != 0 ? length : 0;
}

}  // namespace

TextDecoder::TextDecoder(std::string encoding) : encoding_(std::move(encoding)) {
  check_encoding(encoding_);
}

void TextDecoder::append(std::string_view bytes, std::string& utf8) {
  if (!std::exchange(has_started_, true))
    converter_ = converter_from(take_marked_encoding(bytes, encoding_));
  if (!converter_) {
    utf8 += bytes;
    return;
  }
  if (!unfinished_.empty()) bytes = unfinished_ += bytes;
  char* in = const_cast<char*>(bytes.data());
  size_t in_left = bytes.size();
  for (int fault = E2BIG; fault == E2BIG || fault == EILSEQ;) {
    std::array<char, 4096> block;
    char* out = block.data();
    size_t out_left = block.size();
    const size_t result = iconv(converter_.get(), &in, &in_left, &out, &out_left);
    fault = result == static_cast<size_t>(-1) ? errno : 0;
    utf8.append(block.data(), out);
    if (fault == EILSEQ && in_left > 0) {
      utf8 += undecoded_byte;
      ++in;
      --in_left;
    }
  }
  unfinished_ = std::string(in, in_left);
}

void TextDecoder::finish(std::string& utf8) {
  if (!converter_) return;
  std::array<char, 16> block;
  char* out = block.data();
  size_t out_left = block.size();
  iconv(converter_.get(), nullptr, nullptr, &out, &out_left);
  utf8.append(block.data(), out);
  // In UTF-16, an odd last byte is a line end or an end-of-file mark that another program added.
  if (std::ranges::any_of(unfinished_, [](uint8_t byte) { return byte >= ' '; }))
    utf8 += undecoded_byte;
  unfinished_.clear();
}

std::string_view decoded(std::string_view bytes, const std::string& encoding,
                         std::string& storage) {
  const std::string name = take_marked_encoding(bytes, encoding);
  if (!converter_from(name)) return bytes;
  storage.clear();
  TextDecoder decoder(name);
  decoder.append(bytes, storage);
  decoder.finish(storage);
  return storage;
}

std::string xml_encoding(std::string_view bytes) {
  if (!bytes.starts_with("<?xml")) return "";
  const std::string_view declaration = bytes.substr(0, bytes.find('>'));
  const size_t open = declaration.find_first_of("\"'", declaration.find("encoding"));
  if (open == std::string_view::npos) return "";
  const std::string_view rest = declaration.substr(open + 1);
  const std::string_view name = rest.substr(0, rest.find(declaration[open]));
  // .NET programs declare UTF-16 in files that are not, or this could not have been read.
  return lower_case(name).starts_with("utf-16") ? "" : std::string(name);
}

void check_encoding(const std::string& name) { converter_from(name); }

bool is_encoding(const std::string& name) {
  try {
    check_encoding(name);
    return true;
  } catch (const Error&) {
    return false;
  }
}

bool is_text(std::string_view text) {
  while (!text.empty()) {
    const size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string checked_text(std::string_view text, std::string_view place) {
  if (!is_text(text)) {
    fail(
        "{}: {} is not text in the encoding that it was read in. Name the file's encoding with "
        "--encoding, such as windows-1252, windows-1250 or shift_jis, or save it as UTF-8.",
        place, quoted_excerpt(shown_text(text)));
  }
  return std::string(text);
}

std::string shown_text(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const size_t length = character_length(text);
    shown += length > 0 ? text.substr(0, length) : "\ufffd";
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

}  // namespace talus
