#include "sources/survey/survey_names.h"

#include <algorithm>

#include "core/text.h"
#include "inputs/files/side_files.h"
#include "inputs/text/word_lists.h"

namespace talus {
namespace {

constexpr std::string_view contour_words =
    "contour contours cont majr minr isoline isolines isohypse isohypsen isobath isobaths "
    "höhenlinie höhenlinien hoehenlinie hoehenlinien courbe courbes curva curvas hoogtelijnen "
    "høydekurve hoydekurve warstwice";
constexpr std::string_view breakline_words =
    "breakline breaklines break breaks brkl brk bruchkante bruchkanten breuklijnen rupture";
constexpr std::string_view boundary_words =
    "boundary boundaries bound bounds bndy bndry bnd outline outlines extent extents limit limits "
    "perimeter clip aoi umring umgrenzung umrandung begrenzung emprise limite";
constexpr std::string_view hole_words =
    "hole holes void voids exclusion exclusions obscured cutout cutouts aussparung aussparungen";
/// These make a boundary or a hole that of something other than the survey.
constexpr std::string_view other_outline_words =
    "parcel parcels property prop lot lots cadastre cadastral legal admin administrative county "
    "state city municipal sheet sheets tile tiles index building buildings bldg roof tree trees "
    "vegetation veg forest field road water lake pond wetland bore drill man pot";

}  // namespace

std::vector<std::string> words_in_name(std::string_view name) {
  const auto is_small = [](char byte) { return byte >= 'a' && byte <= 'z'; };
  const auto is_capital = [](char byte) { return byte >= 'A' && byte <= 'Z'; };
  std::vector<std::string> words(1);
  for (size_t i = 0; i < name.size(); ++i) {
    const char byte = name[i];
    const bool is_letter = is_small(byte) || is_capital(byte) || static_cast<uint8_t>(byte) >= 0x80;
    if (!is_letter || (i > 0 && is_capital(byte) && is_small(name[i - 1]))) words.emplace_back();
    if (is_letter) words.back() += byte;
  }
  std::erase(words, "");
  for (std::string& word : words) {
    word = lower_case(word);
    if (const size_t at = word.find("Ö"); at != std::string::npos) word.replace(at, 2, "ö");
  }
  return words;
}

bool name_has_word(std::string_view name, std::string_view words) {
  return std::ranges::any_of(words_in_name(name),
                             [words](const std::string& word) { return is_one_of(word, words); });
}

std::optional<LineRole> role_in_name(std::string_view name, bool has_heights) {
  const bool is_breakline = name_has_word(name, breakline_words);
  if (has_heights && name_has_word(name, contour_words)) return LineRole::contour;
  if (has_heights && is_breakline) return LineRole::breakline;
  if (!name_has_word(name, other_outline_words)) {
    if (name_has_word(name, hole_words)) return LineRole::hole;
    if (name_has_word(name, boundary_words))
      return name_has_word(name, "inner interior hide") ? LineRole::hole : LineRole::boundary;
  }
  return is_breakline ? std::optional(LineRole::breakline) : std::nullopt;
}

bool names_ground_lines(std::string_view name) {
  return name_has_word(name, contour_words) ||
         name_has_word(name, "coast coastline shore shoreline toe");
}

bool names_standing_things(std::string_view name) {
  return name_has_word(name,
                       "tree trees canopy building buildings roof roofs pole poles mast masts "
                       "tower towers fence fences hedge hedges baum bäume baeume gebäude gebaeude");
}

std::string bare_file_name(const std::string& path) {
  const bool has_query = path.find("/vsicurl/") != std::string::npos;
  return unpacked_path(has_query ? path.substr(0, path.find('?')) : path).stem().string();
}

}  // namespace talus
