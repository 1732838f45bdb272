#include "sources/text_grid/ascii_grid.h"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/tables/cell_number.h"
#include "inputs/text/decoder.h"

namespace talus {
namespace {

/// Each spelling of a key, and the one that is used here. "xlower" is GeoClaw's, and those
/// from "north" on are GRASS's.
constexpr auto header_keys = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"ncols", "ncols"},
    {"nrows", "nrows"},
    {"xllcorner", "xllcorner"},
    {"yllcorner", "yllcorner"},
    {"xllcenter", "xllcenter"},
    {"yllcenter", "yllcenter"},
    {"xllcentre", "xllcenter"},
    {"yllcentre", "yllcenter"},
    {"xlower", "xllcenter"},
    {"ylower", "yllcenter"},
    {"cellsize", "cellsize"},
    {"dx", "dx"},
    {"dy", "dy"},
    {"xdim", "dx"},
    {"ydim", "dy"},
    {"nodata_value", "nodata"},
    {"nodata", "nodata"},
    {"north", "north"},
    {"south", "south"},
    {"east", "east"},
    {"west", "west"},
    {"cols", "ncols"},
    {"rows", "nrows"},
    {"null", "nodata"},
    {"multiplier", "multiplier"},
});

/// The bytes that stand between heights. \x1a ends a file from DOS.
constexpr std::string_view between_heights{" \t\r\n\v\f;\"\x1a\0", 10};

std::string_view take_token(std::string_view& text, std::string_view before,
                            std::string_view ends) {
  text.remove_prefix(std::min(text.find_first_not_of(before), text.size()));
  const std::string_view token = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(token.size());
  return token;
}

/// A comma is a decimal comma here, since no program groups the digits of a grid.
std::optional<double> grid_number(std::string_view word) {
  const bool has_comma = std::ranges::find(word, ',') != word.end();
  const bool has_both = has_comma && word.find('.') != std::string_view::npos;
  return cell_number(word, has_comma && !has_both ? ',' : '.');
}

struct AsciiHeader {
  explicit AsciiHeader(const TextHead& head) {
    constexpr size_t most_lines = 100;
    for (const std::string_view line : head.lines(most_lines, true)) {
      std::string_view rest = line;
      const std::string_view first = take_token(rest, " \t;,\"", " \t;,\"");
      const bool is_height = first.find_first_of("0123456789+-.") == 0 || is_void_word(first);
      // GeoClaw puts each value before its key.
      const std::string_view second = take_token(rest, " \t", " \t");
      const bool is_turned =
          is_height && !is_void_word(second) && take_keys(fmt::format("{} {}", second, first));
      if (!is_turned && !take_keys(line) && is_height && !values.empty()) {
        first_row = line;
        return;
      }
      ++lines;
    }
  }

  /// Whether the line starts with a key and its value. More may follow them.
  bool take_keys(std::string_view line) {
    for (bool found = false;; found = true) {
      const std::string word = lower_case(take_token(line, " \t;,\"", " \t;,\":="));
      const auto key = std::ranges::find(header_keys, word, [](auto& pair) { return pair.first; });
      // A row may start with a void that is spelled like a key, but GRASS's has a colon.
      const bool is_void = is_void_word(word) && !line.starts_with(':') &&
                           (word == "null" || values.contains("nodata"));
      if (key == header_keys.end() || is_void) return found;
      has_commas = has_commas || line.starts_with(',') || line.starts_with("\",");
      std::string_view value = take_token(line, " \t;,\":=", " \t;\"");
      while (value.ends_with(',')) value.remove_suffix(1);
      values[key->second] = value;
    }
  }

  /// Whether commas stand between the heights, and not inside them.
  [[nodiscard]] bool separates_by_commas() const {
    std::string_view rest = first_row;
    const std::string_view word = take_token(rest, " \t", " \t;");
    return has_commas || word.ends_with(',') || std::ranges::count(word, ',') > 1;
  }

  std::map<std::string_view, std::string> values;
  /// Of the header, with any titles and empty lines.
  int64_t lines = 0;
  std::string_view first_row;
  bool has_commas = false;
};

/// The header's numbers.
class AsciiKeys {
 public:
  AsciiKeys(const AsciiHeader& header, const std::string& path) : header_(header), path_(path) {}

  [[nodiscard]] bool has(std::string_view key) const { return header_.values.contains(key); }

  [[nodiscard]] double number(std::string_view key) const {
    if (!has(key)) fail("{}: its header has no {}. Add a line that gives it.", path_, key);
    const std::string& text = header_.values.at(key);
    const std::optional<double> value = grid_number(text);
    if (!value) {
      fail("{}: expected a number for {}, found {}.", path_, key,
           quoted_excerpt(checked_text(text, path_)));
    }
    return *value;
  }

  [[nodiscard]] GridShape shape() const {
    GridShape shape{count("ncols"), count("nrows")};
    const glm::dvec2 cells(shape.width, shape.height);
    if (has("north") && !has("cellsize")) {
      shape.corner = {number("west"), number("north")};
      shape.step = {number("east") - shape.corner.x, shape.corner.y - number("south")};
      shape.step /= cells;
    } else {
      shape.step = has("dx") && !has("cellsize") ? glm::dvec2(number("dx"), number("dy"))
                                                 : glm::dvec2(number("cellsize"));
      place(shape);
    }
    if (!(shape.step.x > 0 && shape.step.y > 0)) {
      fail("{}: its header gives cells of {} by {}, and both must be above zero.", path_,
           shape.step.x, shape.step.y);
    }
    return shape;
  }

 private:
  [[nodiscard]] int64_t count(std::string_view key) const {
    constexpr double most = 1e7;
    const double value = number(key);
    if (value < 1 || value > most || value != std::floor(value))
      fail("{}: {} is {}, and must be a whole number from 1 to {}.", path_, key, value, most);
    return static_cast<int64_t>(value);
  }

  void place(GridShape& shape) const {
    if (!has("xllcorner") && !has("xllcenter") && !has("yllcorner") && !has("yllcenter")) return;
    const auto edge = [this](const char* corner, const char* centre, double step) {
      return has(centre) && !has(corner) ? number(centre) - step / 2 : number(corner);
    };
    shape.corner.x = edge("xllcorner", "xllcenter", shape.step.x);
    // A rounded cell size would leave a grid of the whole Earth a little short of its way round.
    const double round_step = 360.0 / static_cast<double>(shape.width);
    if (shape.corner.x == -180 && shape.step.x == shape.step.y &&
        std::abs(shape.step.x - round_step) < 1e-9) {
      shape.step = glm::dvec2(round_step);
    }
    shape.corner.y = edge("yllcorner", "yllcenter", shape.step.y) +
                     static_cast<double>(shape.height) * shape.step.y;
  }

  const AsciiHeader& header_;
  const std::string& path_;
};

/// The words of a file, whose lines may be of any length.
class GridWords {
 public:
  GridWords(const GridSource& file, int64_t lines_to_skip, bool ends_at_commas)
      : input_(file.open()), decoder_(file.encoding) {
    for (const char byte : between_heights) is_gap_[static_cast<uint8_t>(byte)] = true;
    is_gap_[','] = ends_at_commas;
    while (line_ <= lines_to_skip && has_byte()) skip_byte();
  }

  [[nodiscard]] int64_t line() const { return line_; }

  /// Empty at the end. Valid until the next call.
  [[nodiscard]] std::string_view next() {
    constexpr size_t longest_word = 512;
    while (has_byte() && is_gap(at_)) skip_byte();
    if (text_.size() - at_ < longest_word) refill();
    const size_t start = at_;
    const size_t limit = std::min(text_.size(), start + longest_word);
    while (at_ < limit && !is_gap(at_)) ++at_;
    follows_return_ = false;
    return std::string_view(text_).substr(start, at_ - start);
  }

 private:
  [[nodiscard]] bool is_gap(size_t at) const { return is_gap_[static_cast<uint8_t>(text_[at])]; }

  bool has_byte() {
    if (at_ == text_.size()) refill();
    return at_ < text_.size();
  }

  void skip_byte() {
    const char byte = text_[at_++];
    if (byte == '\r' || (byte == '\n' && !follows_return_)) ++line_;
    follows_return_ = byte == '\r';
  }

  void refill() {
    if (!input_->good()) return;
    std::string fresh(size_t{1} << 16, '\0');
    input_->read(fresh.data(), std::ssize(fresh));
    fresh.resize(input_->gcount());
    text_.erase(0, std::exchange(at_, 0));
    decoder_.append(fresh, text_);
  }

  std::unique_ptr<std::istream> input_;
  TextDecoder decoder_;
  std::array<bool, 256> is_gap_{};
  std::string text_;
  size_t at_ = 0;
  int64_t line_ = 1;
  bool follows_return_ = false;
};

struct AsciiParser {
  GridShape operator()(const HeightSink& sink) const {
    GridWords words(file, header_lines, ends_at_commas);
    std::vector<float> row(shape.width);
    for (int64_t y = 0; y < shape.height; ++y) {
      for (int64_t x = 0; x < shape.width; ++x) {
        const std::string_view word = words.next();
        if (word.empty()) {
          fail(
              "{}: holds {} heights, but its header gives {} columns and {} rows, which make {}. "
              "The file is cut short, or its header is wrong.",
              file.path, y * shape.width + x, shape.width, shape.height, shape.cells());
        }
        row[x] = height_of(word, words.line());
      }
      sink(row);
    }
    if (grid_number(words.next())) {
      fail(
          "{}:{}: there are more heights than its header's {} columns and {} rows. Mend the "
          "header.",
          file.path, words.line(), shape.width, shape.height);
    }
    return shape;
  }

  [[nodiscard]] float height_of(std::string_view word, int64_t line) const {
    constexpr float none = std::numeric_limits<float>::quiet_NaN();
    if (const std::optional<double> number = grid_number(word)) {
      const float height = stored_height(*number);
      return height == void_number ? none : height;
    }
    if (word == void_word || is_void_word(word)) return none;
    const std::string place = fmt::format("{}:{}", file.path, line);
    fail("{}: expected a height, found {}.", place, quoted_excerpt(checked_text(word, place)));
  }

  GridSource file;
  GridShape shape;
  int64_t header_lines = 0;
  bool ends_at_commas = false;
  std::string void_word;
  std::optional<float> void_number;
};

/// Refuses a vast header on a small file before any job makes plans for it.
void require_room(const std::string& path, const GridShape& shape) {
  const bool is_gzip = path.starts_with("/vsigzip/");
  // Deflate packs about a thousand bytes into one at best.
  const int64_t heights_per_byte = is_gzip ? 1024 : 1;
  VSIStatBufL status{};
  if (VSIStatL(path.c_str() + (is_gzip ? std::ssize("/vsigzip/") - 1 : 0), &status) == 0 &&
      status.st_size < shape.cells() / heights_per_byte) {
    fail(
        "{}: its header gives {} columns and {} rows, but it is too small to hold so many heights. "
        "The file is cut short, or its header is wrong.",
        path, shape.width, shape.height);
  }
}

}  // namespace

bool is_ascii_grid(const TextHead& head) {
  const auto values = AsciiHeader(head).values;
  const auto is_number = [&values](const char* key) {
    return values.contains(key) && grid_number(values.at(key));
  };
  return is_number("ncols") && is_number("nrows") &&
         std::ranges::any_of(std::array{"cellsize", "dx", "north", "xllcorner", "xllcenter"},
                             is_number);
}

TextGrid open_ascii_grid(const GridSource& file, const TextHead& head) {
  const AsciiHeader header(head);
  const AsciiKeys keys(header, file.path);
  AsciiParser parser{file, keys.shape(), header.lines, header.separates_by_commas()};
  require_room(file.path, parser.shape);
  if (keys.has("nodata")) {
    parser.void_word = header.values.at("nodata");
    if (const std::optional<double> number = grid_number(parser.void_word))
      parser.void_number = stored_height(*number);
  }
  return {.format = keys.has("north") ? "GRASS ASCII grid" : "Esri ASCII grid",
          .shape = parser.shape,
          .parse = parser,
          .scale = keys.has("multiplier") ? keys.number("multiplier") : 1,
          .declares_voids = keys.has("nodata")};
}

}  // namespace talus
