#include "sources/text_grid/point_columns.h"

#include <algorithm>
#include <span>
#include <vector>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/side_files.h"
#include "inputs/tables/csv_reader.h"
#include "inputs/text/word_lists.h"
#include "sources/survey/survey_names.h"

namespace talus {
namespace {

/// The words that name each kind of column, between spaces.
constexpr auto heading_words = std::to_array<std::pair<Heading, std::string_view>>({
    {Heading::longitude, " lon long lng longitude longitud länge laenge "},
    {Heading::latitude, " lat latitude latitud breite "},
    {Heading::x, " x xcoord e east easting eastings rechtswert rechts rw ost ostwert este est "},
    {Heading::x, " coordx xkoord xpos posx xutm utmx utme "},
    {Heading::y, " y ycoord n north northing northings hochwert hoch hw nord nordwert norte "},
    {Heading::y, " coordy ykoord ypos posy yutm utmy utmn "},
    {Heading::height, " coordz zkoord zpos posz zm ht hgt el elv cote "},
    {Heading::depth, " depth tiefe profondeur "},
    {Heading::height,
     " z zcoord h height heights elevation elev ele alt altitude altitud höhe hoehe hohe "
     "hoogte cota quota level rl dem dtm dgm "},
    {Heading::id, " id fid oid objectid pointid point pt no nr number index row col column "},
});

/// These make a column of something else, as in "z_error".
constexpr std::string_view words_of_errors =
    "err error std stddev sd sigma rmse accuracy uncertainty variance rod antenna prism";

Heading meaning_of_words(std::span<const std::string> words) {
  Heading found = Heading::other;
  for (const std::string& word : words) {
    if (is_one_of(word, words_of_errors)) return Heading::other;
    for (const auto& [meaning, known] : heading_words) {
      if (found >= Heading::id && is_one_of(word, known)) found = meaning;
    }
  }
  return found;
}

}  // namespace

Heading heading_of(const std::string& heading) {
  if (CsvReader::column_key(heading).empty()) return Heading::id;
  const std::string name = heading.substr(0, heading.find_first_of("(["));
  const Heading found = meaning_of_words(words_in_name(lower_case(name)));
  if (found == Heading::x || found == Heading::y) return compass_heading(heading).value_or(found);
  if (found != Heading::other) return found;
  // "GridNorthing" has two words, but "dX" is no x.
  std::vector<std::string> words = words_in_name(name);
  std::erase_if(words, [](const std::string& word) { return word.size() < 3; });
  return meaning_of_words(words);
}

std::optional<Heading> compass_heading(const std::string& heading) {
  const bool is_east = name_has_word(heading, "east easting rechts rechtswert ost este");
  const bool is_north = name_has_word(heading, "north northing hoch hochwert nord norte");
  // More words name a zone, as in "X (UTM 33 North)".
  const auto is_long = [](const std::string& word) { return word.size() > 2; };
  if (is_east == is_north || std::ranges::count_if(words_in_name(heading), is_long) > 1)
    return std::nullopt;
  return is_east ? Heading::x : Heading::y;
}

std::string unit_in_heading(const std::string& heading) {
  constexpr std::array units{"ft", "feet", "foot", "usft", "ftus", "cm", "mm", "fathoms", "m"};
  const size_t open = heading.find_first_of("([");
  const std::string unit =
      lower_case(open == std::string::npos
                     ? heading.substr(heading.find_last_of("_ ") + 1)
                     : heading.substr(open + 1, heading.find_first_of(")]", open) - open - 1));
  const bool is_unit = std::ranges::count(units, unit) > 0 || unit.starts_with("us ");
  return is_unit ? unit : "";
}

std::array<size_t, 3> columns_in_letters(const std::string& letters, const std::string& path) {
  std::vector<std::string> names;
  if (letters.find_first_of(", ") != std::string::npos) {
    split_csv_row(letters, letters.find(',') != std::string::npos ? ',' : ' ', names);
  } else {
    for (const char letter : letters) names.emplace_back(1, letter);
  }
  std::array<std::vector<size_t>, 3> found;
  for (size_t i = 0; i < names.size(); ++i) {
    const Heading meaning = heading_of(names[i]);
    if (meaning == Heading::x || meaning == Heading::longitude) found[0].push_back(i);
    if (meaning == Heading::y || meaning == Heading::latitude) found[1].push_back(i);
    if (meaning == Heading::height) found[2].push_back(i);
  }
  if (std::ranges::any_of(found, [](const auto& places) { return places.size() != 1; })) {
    fail(
        "{}: --columns {} must have one E or X for east, one N or Y for north, and one Z or H for "
        "the height, as PNEZD does.",
        path, quoted_excerpt(letters));
  }
  return {found[0][0], found[1][0], found[2][0]};
}

std::optional<bool> north_first_by_name(const std::string& path) {
  const std::filesystem::path name = lower_case(unpacked_path(path).filename().string());
  const auto has = [&name](const char* part) {
    return name.string().find(part) != std::string::npos;
  };
  const auto ends_with = [&name](const std::string& word) {
    return name.extension() == "." + word || ("_" + name.stem().string()).ends_with("_" + word);
  };
  if (has("pnez") || ends_with("nez") || ends_with("nezd") || ends_with("yxz")) return true;
  // Penzance is a town.
  if (has("penzd") || ends_with("penz") || ends_with("enz") || ends_with("enzd")) return false;
  return std::nullopt;
}

bool has_utm_sizes(const glm::dvec2& place) {
  return place.x >= 1e5 && place.x <= 9e5 && place.y >= 1e6 && place.y <= 1e7;
}

}  // namespace talus
