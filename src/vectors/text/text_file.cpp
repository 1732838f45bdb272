#include "vectors/text/text_file.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <utility>

#include "core/fail.h"
#include "core/text.h"
#include "core/with_origin.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

struct CloseVsiFile {
  void operator()(VSILFILE* file) const { VSIFCloseL(file); }
};
using VsiFile = std::unique_ptr<VSILFILE, CloseVsiFile>;

std::string next_bytes(VSILFILE* file, size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(file != nullptr ? VSIFReadL(bytes.data(), 1, most, file) : 0);
  return bytes;
}

bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

/// The first byte from `at` on that is not ASCII, or the end.
size_t skip_ascii(std::string_view text, size_t at) {
  for (uint64_t eight = 0; at + sizeof eight <= text.size(); at += sizeof eight) {
    std::memcpy(&eight, text.data() + at, sizeof eight);
    if ((eight & 0x8080808080808080) != 0) break;
  }
  while (at < text.size() && is_ascii(text[at])) ++at;
  return at;
}

}  // namespace

std::string_view with_undecoded_marked(std::string_view text, std::string& storage) {
  storage.clear();
  size_t copied = 0;
  for (size_t at = skip_ascii(text, 0); at < text.size(); at = skip_ascii(text, at)) {
    const size_t start = at;
    while (at < text.size() && !is_ascii(text[at])) ++at;
    if (is_text(text.substr(start, at - start))) continue;
    storage.append(text.substr(copied, start - copied)).append(undecoded_mark);
    copied = at;
  }
  return copied == 0 ? text : storage.append(text.substr(copied));
}

void restore_undecoded(std::string& text) {
  for (size_t at = 0; (at = text.find(undecoded_mark, at)) != std::string::npos;)
    text.replace(at, undecoded_mark.size(), "\xff");
}

TextFile::TextFile(std::string path, std::string name, const std::string& encoding)
    : path_(std::move(path)), name_(std::move(name)) {
  constexpr size_t head_bytes = 4096;
  const GdalSession session;
  const std::string bytes = next_bytes(VsiFile(VSIFOpenL(path_.c_str(), "rb")).get(), head_bytes);
  encoding_ = encoding.empty() ? xml_encoding(without_outer_space(bytes)) : encoding;
  std::string storage;
  const std::string_view text =
      with_origin(name_, [&] { return decoded(bytes, encoding_, storage); });
  head_ = without_outer_space(text);
  const bool is_utf8 = storage.empty();
  if (is_xml()) {
    const std::string declared = lower_case(xml_encoding(head_));
    const bool is_known = is_utf8 ? declared.empty() || declared == "utf-8"
                                  : declared == "iso-8859-1" && encoding.empty();
    suits_gdal_ = is_known && (is_utf8 ? text : std::string_view(bytes)).starts_with('<');
  } else {
    // After a byte-order mark, GDAL takes a sequence of JSON texts for its first one.
    suits_gdal_ = is_utf8 && text.size() == bytes.size();
  }
}

void TextFile::read(const std::function<bool(std::string_view)>& take) const {
  constexpr size_t piece_bytes = size_t{1} << 16;
  const GdalSession session;
  const VsiFile file(VSIFOpenL(path_.c_str(), "rb"));
  TextDecoder decoder(encoding_);
  std::string text;
  std::string storage;
  for (bool is_last = false; !is_last;) {
    const std::string bytes = next_bytes(file.get(), piece_bytes);
    if (!file || session.failed()) fail_unreadable(path_, name_, "vector data", session.error());
    is_last = bytes.empty();
    decoder.append(bytes, text);
    if (is_last) decoder.finish(text);
    // The last character may be unfinished, so it waits.
    size_t end = text.size();
    while (!is_last && end > 0 && text.size() - end < 4 && !is_ascii(text[end - 1])) {
      if ((text[--end] & 0xc0) == 0xc0) break;
    }
    if (!take(with_undecoded_marked({text.data(), end}, storage))) return;
    text.erase(0, end);
  }
}

MemoryFile::MemoryFile(const std::string& file_name, std::string name) : name_(std::move(name)) {
  static std::atomic<uint64_t> count = 0;
  folder_ = fmt::format("/vsimem/talus_text_{}", ++count);
  path_ = folder_ + "/" + file_name;
  file_ = VSIFOpenL(path_.c_str(), "wb");
  if (file_ == nullptr) throw std::bad_alloc();
}

MemoryFile::~MemoryFile() {
  VSIFCloseL(static_cast<VSILFILE*>(file_));
  VSIRmdirRecursive(folder_.c_str());
}

void MemoryFile::append(std::string_view text) {
  size_ += text.size();
  if (size_ > most_bytes) {
    fail("{}: has to be converted in memory, and is larger than {}. Split it.", name_,
         size_in_words(most_bytes));
  }
  if (VSIFWriteL(text.data(), 1, text.size(), static_cast<VSILFILE*>(file_)) != text.size())
    throw std::bad_alloc();
}

}  // namespace talus
