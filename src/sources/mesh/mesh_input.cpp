#include "sources/mesh/mesh_input.h"

#include <cpl_string.h>
#include <cpl_vsi.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/recording.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

bool is_virtual_path(const std::string& path) { return path.starts_with("/vsi"); }

Bytes read_virtual_file(const std::string& path) {
  constexpr uint64_t largest = uint64_t{1} << 32;
  const GdalSession gdal;
  VSIStatBufL status;
  if (VSIStatL(path.c_str(), &status) != 0) fail("{}: there is no such file", path);
  if (static_cast<uint64_t>(status.st_size) > largest) {
    fail("{}: a packed or remote mesh may have at most {}. Unpack it first.", path,
         size_in_words(largest));
  }
  Bytes bytes(status.st_size);
  VSILFILE* file = VSIFOpenL(path.c_str(), "rb");
  const bool whole =
      file != nullptr && VSIFReadL(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (file != nullptr) VSIFCloseL(file);
  if (!whole) fail("{}: cannot be read: {}", path, gdal.error());
  return bytes;
}

bool is_plain_file(const std::string& path) {
  VSIStatBufL status;
  return VSIStatL(path.c_str(), &status) == 0 && VSI_ISREG(status.st_mode);
}

std::optional<std::string> entry_named(const std::string& folder, const std::string& name) {
  VSIStatBufL status;
  if (VSIStatL((folder + "/" + name).c_str(), &status) == 0) return name;
  // Letter case is only folded for ASCII in that record.
  const auto foreign = std::ranges::find_if(name, [](uint8_t byte) { return byte >= 0x80; });
  record_search(folder + "/" + std::string(name.begin(), foreign));
  const CPLStringList entries(VSIReadDir(folder.empty() ? "/" : folder.c_str()));
  const std::string wanted = folded_name(name);
  std::optional<std::string> found;
  for (int i = 0; i < entries.size(); ++i) {
    if (folded_name(entries[i]) == wanted && (!found || entries[i] < *found)) found = entries[i];
  }
  return found;
}

}  // namespace

MeshInput::MeshInput(std::string path, std::string encoding)
    : path_(std::move(path)), encoding_(std::move(encoding)) {
  record_file(path_);
  if (is_virtual_path(path_)) {
    owned_ = read_virtual_file(path_);
    bytes_ = owned_;
  } else {
    mapped_ = std::make_unique<platform::MappedFile>(path_);
    bytes_ = mapped_->bytes();
  }
}

std::string_view MeshInput::text(const std::string& declared) {
  if (!text_) {
    text_ = decoded(text_of(bytes_), encoding_.empty() ? declared : encoding_, recoded_);
    if (text_->ends_with('\x1a')) text_->remove_suffix(1);
  }
  return *text_;
}

bool MeshInput::has_known_encoding() {
  return !encoding_.empty() || text().data() != text_of(bytes_).data();
}

std::string MeshInput::decoded_name(std::string_view name, const std::string& declared) const {
  std::string storage;
  return std::string(decoded(name, encoding_.empty() ? declared : encoding_, storage));
}

std::string known_encoding(const std::string& name) { return is_encoding(name) ? name : ""; }

std::string MeshInput::place_of(size_t offset) {
  return fmt::format("{}:{}", path_, std::ranges::count(text().substr(0, offset), '\n') + 1);
}

std::string folded_name(const std::string& name) {
  return is_text(name) ? case_folded(name) : name;
}

std::string folder_of(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

std::string file_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

std::optional<std::string> find_side_file(const std::string& folder, std::string name) {
  const GdalSession quiet;
  std::ranges::replace(name, '\\', '/');
  if (is_virtual_path(name) || (is_virtual_path(folder) && name.starts_with('/'))) return {};
  std::string path = name.starts_with('/') ? "" : folder;
  for (const std::filesystem::path& step : std::filesystem::path(name).relative_path()) {
    if (step == ".") continue;
    const std::optional<std::string> entry = entry_named(path, step.string());
    if (!entry) return std::nullopt;
    path += "/" + *entry;
    if (is_virtual_path(path) && !is_virtual_path(folder)) return std::nullopt;
  }
  return is_plain_file(path) ? std::optional(path) : std::nullopt;
}

std::optional<double> real_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const char* end = word.data() + word.size();
  double value = 0;
  auto result = fast_float::from_chars(word.data(), end, value);
  if (result.ec != std::errc()) return std::nullopt;
  if (result.ptr == end) return value;
  // Old Windows programs print 1.#QNAN and 1.#INF.
  if (*result.ptr == '#') return std::numeric_limits<double>::quiet_NaN();
  const fast_float::parse_options comma(fast_float::chars_format::general, ',');
  result = fast_float::from_chars_advanced(word.data(), end, value, comma);
  return result.ptr == end ? std::optional(value) : std::nullopt;
}

std::optional<int64_t> integer_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  int64_t value = 0;
  const char* end = word.data() + word.size();
  const auto result = std::from_chars(word.data(), end, value);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

LineCursor::LineCursor(std::string path, std::string_view text)
    : path_(std::move(path)), rest_(text) {
  const size_t first = text.find_first_of("\r\n");
  if (first != std::string_view::npos &&
      text.substr(first, 3).find('\n') == std::string_view::npos) {
    ending_ = '\r';
  }
}

bool LineCursor::next() {
  line_ = {};
  if (rest_.empty()) return false;
  line_ = rest_.substr(0, rest_.find(ending_));
  rest_.remove_prefix(std::min(line_.size() + 1, rest_.size()));
  while (line_.ends_with('\r')) line_.remove_suffix(1);
  ++number_;
  return true;
}

double LineCursor::real(std::string_view what) {
  const std::string_view text = word();
  const std::optional<double> value = real_in(text);
  if (!value)
    fail_here(fmt::format("expected a number for {}, found {}", what, quoted_excerpt(text)));
  return *value;
}

void LineCursor::fail_here(std::string_view message) const {
  fail("{}:{}: {}", path_, number_, message);
}

}  // namespace talus
