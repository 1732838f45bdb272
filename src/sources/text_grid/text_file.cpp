#include "sources/text_grid/text_file.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <limits>
#include <system_error>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/unreadable.h"
#include "inputs/gdal/gdal_session.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

class VsiStream final : private std::streambuf, public std::istream {
 public:
  explicit VsiStream(std::string path) : std::istream(this), path_(std::move(path)) {
    const GdalSession session;
    errno = 0;
    file_ = VSIFOpenExL(path_.c_str(), "rb", TRUE);
    if (file_ == nullptr && errno != 0 && !path_.starts_with("/vsi"))
      talus::fail("{}: cannot be read: {}.", path_, std::generic_category().message(errno));
    if (file_ == nullptr) fail_unreadable(path_, path_, "text", session.error());
    exceptions(std::ios::badbit);
  }
  VsiStream(const VsiStream&) = delete;
  VsiStream& operator=(const VsiStream&) = delete;
  ~VsiStream() override { VSIFCloseL(file_); }

 private:
  std::streambuf::int_type underflow() override {
    const GdalSession session;
    const size_t size = VSIFReadL(block_.data(), 1, block_.size(), file_);
    if (session.failed()) fail_unreadable(path_, path_, "text", session.error());
    if (size < block_.size() && stopped_early())
      talus::fail("{}: reading stopped before the end of the file. Try again.", path_);
    setg(block_.data(), block_.data(), block_.data() + size);
    using Traits = std::streambuf::traits_type;
    return size == 0 ? Traits::eof() : Traits::to_int_type(block_[0]);
  }

  /// A disk or a server may fail without a word from GDAL, and half of a table looks like a whole
  /// one. A gzip file's size is known only by unpacking it again.
  [[nodiscard]] bool stopped_early() const {
    VSIStatBufL status{};
    return !path_.starts_with("/vsigzip/") && VSIStatL(path_.c_str(), &status) == 0 &&
           VSIFTellL(file_) < static_cast<vsi_l_offset>(status.st_size);
  }

  std::string path_;
  VSILFILE* file_ = nullptr;
  std::vector<char> block_ = std::vector<char>(size_t{1} << 18);
};

}  // namespace

std::unique_ptr<std::istream> GridSource::open() const { return std::make_unique<VsiStream>(path); }

std::string GridSource::first_bytes(size_t limit) const {
  const std::unique_ptr<std::istream> input = open();
  std::string bytes;
  while (bytes.size() < limit && input->good()) {
    const size_t had = bytes.size();
    bytes.resize(std::min(limit, had + (size_t{1} << 18)));
    input->read(bytes.data() + had, std::ssize(bytes) - static_cast<ptrdiff_t>(had));
    bytes.resize(had + input->gcount());
  }
  return bytes;
}

GridSource grid_source(const std::string& path, const SourceOptions& options) {
  return {path, options.encoding, options.survey.columns, options.survey.height_field};
}

TextHead::TextHead(const GridSource& file) {
  constexpr size_t head_bytes = size_t{1} << 18;
  const std::string bytes = file.first_bytes(head_bytes);
  is_whole = bytes.size() < head_bytes;
  TextDecoder(file.encoding).append(bytes, text);
}

std::vector<std::string_view> TextHead::lines(size_t most, bool with_part) const {
  std::vector<std::string_view> found;
  for (std::string_view rest = text; !rest.empty() && found.size() < most;) {
    const size_t end = rest.find_first_of("\r\n");
    if (end != std::string_view::npos || is_whole || with_part)
      found.push_back(rest.substr(0, end));
    if (end == std::string_view::npos) break;
    rest.remove_prefix(end + (rest.substr(end, 2) == "\r\n" ? 2 : 1));
  }
  return found;
}

bool is_void_word(std::string_view word) {
  // Those with a # are a spreadsheet's, and what old Windows programs print for NaN.
  constexpr auto words =
      std::to_array<std::string_view>({"", "-", "*", "nan", "nan(ind)", "inf", "infinity", "na",
                                       "n/a", "#n/a", "null", "none", "nodata"});
  if (word.empty()) return false;
  if (word.starts_with('-') || word.starts_with('+')) word.remove_prefix(1);
  return word.starts_with("1.#") || std::ranges::count(words, lower_case(word)) > 0;
}

float stored_height(double height) {
  constexpr double largest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(height, -largest, largest));
}

}  // namespace talus
