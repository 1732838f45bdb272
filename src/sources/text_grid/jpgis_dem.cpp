#include "sources/text_grid/jpgis_dem.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/common.hpp>
#include <limits>
#include <pugixml.hpp>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/tables/cell_number.h"
#include "inputs/text/decoder.h"
#include "sources/mesh/mesh_input.h"
#include "sources/mesh/readers/xml_file.h"

namespace talus {
namespace {

/// JGD2024 renamed JGD2011 and revised its heights, but moved no position.
constexpr auto jpgis_systems =
    std::to_array<std::pair<std::string_view, const char*>>({{"fguuid:jgd2000.bl", "EPSG:4612"},
                                                             {"fguuid:jgd2011.bl", "EPSG:6668"},
                                                             {"fguuid:jgd2024.bl", "EPSG:6668"}});

/// GSI's largest tiles have 1125 by 750 cells, in about 20 MB.
constexpr int64_t most_jpgis_cells = int64_t{1} << 24;
constexpr size_t most_jpgis_bytes = size_t{512} << 20;

/// The first element of that name at any depth, with any prefix.
pugi::xml_node element_in(pugi::xml_node parent, std::string_view name) {
  return parent.find_node([name](pugi::xml_node node) { return local_name(node) == name; });
}

/// The DEM element of a document.
class JpgisCoverage {
 public:
  JpgisCoverage(const pugi::xml_document& document, const std::string& path)
      : dem_(element_in(document, "DEM")), path_(path) {}

  [[nodiscard]] const char* crs() const {
    const std::string name = lower_case(required("Envelope").attribute("srsName").value());
    for (const auto& [known, code] : jpgis_systems) {
      if (name == known) return code;
    }
    fail(
        "{}: its srsName is {}, and talus knows only fguuid:jgd2000.bl, jgd2011.bl and jgd2024.bl.",
        path_, quoted_excerpt(shown_text(name)));
  }

  [[nodiscard]] GridShape shape() const {
    const glm::dvec2 cells = pair("high") - pair("low") + 1.0;
    const glm::dvec2 low = corner("lowerCorner");
    const glm::dvec2 high = corner("upperCorner");
    if (cells.x < 1 || cells.y < 1 || cells != glm::floor(cells) ||
        cells.x * cells.y > most_jpgis_cells) {
      fail("{}: its grid has {} by {} cells, and talus reads 1 to {} in a JPGIS DEM.", path_,
           cells.x, cells.y, most_jpgis_cells);
    }
    if (high.x <= low.x || high.y <= low.y)
      fail("{}: its upperCorner is not north-east of its lowerCorner.", path_);
    return {static_cast<int64_t>(cells.x), static_cast<int64_t>(cells.y),
            glm::dvec2(low.x, high.y) / ticks_per_degree, (high - low) / cells / ticks_per_degree};
  }

  /// The list leaves out the voids before the start point, and those after its last height.
  [[nodiscard]] std::vector<float> heights(const GridShape& shape) const {
    require_usual_layout();
    const glm::dvec2 start =
        element_in(dem_, "startPoint").empty() ? glm::dvec2(0) : pair("startPoint") - pair("low");
    if (start.x < 0 || start.y < 0 || start.x >= shape.width || start.y >= shape.height)
      fail("{}: its startPoint lies outside its grid.", path_);
    std::vector<float> heights(shape.cells(), std::numeric_limits<float>::quiet_NaN());
    auto at = static_cast<size_t>(start.y) * shape.width + static_cast<size_t>(start.x);
    for (const pugi::xml_node part : required("tupleList").children()) {
      std::string_view text = part.value();
      // Each tuple is a kind of surface, a comma and a height. Water without a height has -9999, as
      // a void does, so the kind adds nothing.
      for (size_t comma = text.find(','); comma != std::string_view::npos; comma = text.find(',')) {
        text.remove_prefix(comma + 1);
        const std::string_view word = take_word(text);
        const std::optional<double> height = cell_number(word, '.');
        if (!height)
          fail("{}: expected a height, found {}.", path_, quoted_excerpt(shown_text(word)));
        if (at == heights.size())
          fail("{}: lists more heights than its grid has cells after its startPoint.", path_);
        if (*height != -9999) heights[at] = stored_height(*height);
        ++at;
      }
      if (!take_word(text).empty())
        fail("{}: expected a kind, a comma and a height in each tuple of its list.", path_);
    }
    return heights;
  }

 private:
  /// Corners are whole seconds, printed as rounded degrees. Tiles join only if that is undone.
  static constexpr double ticks_per_degree = 36000;

  /// East and north, in ticks.
  [[nodiscard]] glm::dvec2 corner(std::string_view name) const {
    const glm::dvec2 north_first = pair(name) * ticks_per_degree;
    const auto unrounded = [](double ticks) {
      return std::abs(ticks - std::round(ticks)) < 0.02 ? std::round(ticks) : ticks;
    };
    return {unrounded(north_first.y), unrounded(north_first.x)};
  }

  void require_usual_layout() const {
    const std::string_view order = element_in(dem_, "sequenceRule").attribute("order").value();
    if (!order.empty() && order != "+x-y") {
      fail("{}: its heights run in the order {}, and talus reads only GSI's \"+x-y\".", path_,
           quoted_excerpt(shown_text(order)));
    }
    if (!dem_.next_sibling(dem_.name()).empty())
      fail("{}: holds several DEMs, and talus reads one from a file. Split it.", path_);
  }

  [[nodiscard]] pugi::xml_node required(std::string_view name) const {
    const pugi::xml_node element = element_in(dem_, name);
    if (!element) fail("{}: has no <gml:{}>, which a JPGIS DEM needs.", path_, name);
    return element;
  }

  [[nodiscard]] glm::dvec2 pair(std::string_view name) const {
    const std::string_view all = required(name).child_value();
    std::string_view text = all;
    const std::optional<double> first = cell_number(take_word(text), '.');
    const std::optional<double> second = cell_number(take_word(text), '.');
    if (!first || !second) {
      fail("{}: expected two numbers in <gml:{}>, found {}.", path_, name,
           quoted_excerpt(shown_text(all)));
    }
    return {*first, *second};
  }

  pugi::xml_node dem_;
  const std::string& path_;
};

GridShape parse_jpgis_dem(const GridSource& file, const HeightSink& sink) {
  const std::string bytes = file.first_bytes(most_jpgis_bytes);
  if (bytes.size() == most_jpgis_bytes)
    fail("{}: a JPGIS DEM may have at most {}.", file.path, size_in_words(most_jpgis_bytes));
  std::string storage;
  const std::string_view text =
      decoded(bytes, file.encoding.empty() ? xml_encoding(bytes) : file.encoding, storage);
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) {
    fail("{}: this is not well-formed XML: {}. Is the file cut short?", file.path,
         result.description());
  }
  const JpgisCoverage coverage(document, file.path);
  const GridShape shape = coverage.shape();
  sink(coverage.heights(shape));
  return shape;
}

}  // namespace

bool is_jpgis_dem(const TextHead& head) {
  const auto has = [&head](const char* word) { return head.text.find(word) != std::string::npos; };
  return has("tupleList") && has("GridEnvelope") && (has("<DEM") || has(":DEM>") || has(":DEM "));
}

TextGrid open_jpgis_dem(const GridSource& file, const TextHead& head) {
  // The parser keeps what it has read when the text runs out.
  pugi::xml_document start;
  start.load_buffer(head.text.data(), head.text.size(), pugi::parse_default, pugi::encoding_utf8);
  const JpgisCoverage coverage(start, file.path);
  return {.format = "JPGIS DEM",
          .shape = coverage.shape(),
          .parse = [file](const HeightSink& sink) { return parse_jpgis_dem(file, sink); },
          .crs = coverage.crs(),
          .declares_voids = true};
}

}  // namespace talus
