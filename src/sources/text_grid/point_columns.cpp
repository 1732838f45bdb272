#include "sources/text_grid/point_columns.h"

#include <algorithm>
#include <vector>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/files/side_files.h"
#include "inputs/tables/csv_reader.h"
#include "inputs/text/word_lists.h"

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
    {Heading::height, " coordz zkoord zpos posz zm "},
    {Heading::depth, " depth tiefe profondeur "},
    {Heading::height,
     " z zcoord h height heights elevation elev ele alt altitude altitud höhe hÖhe hoehe hohe "
     "hoogte cota quota level rl dem dtm dgm "},
    {Heading::id, " id fid oid objectid pointid point pt no nr number index row col column "},
});

/// These make a column of something else, as in "z_error".
constexpr std::string_view words_of_errors =
    "err error std stddev sd sigma rmse accuracy uncertainty variance";

}  // namespace

Heading heading_of(const std::string& heading) {
  const std::string key = CsvReader::column_key(heading);
  const auto is_letter = [](char byte) {
    return (byte >= 'a' && byte <= 'z') || static_cast<uint8_t>(byte) >= 0x80;
  };
  Heading found = key.empty() ? Heading::id : Heading::other;
  for (auto at = key.begin(); at != key.end();) {
    const auto start = std::find_if(at, key.end(), is_letter);
    at = std::find_if_not(start, key.end(), is_letter);
    const std::string word(start, at);
    if (word.empty()) break;
    if (is_one_of(word, words_of_errors)) return Heading::other;
    for (const auto& [meaning, words] : heading_words) {
      if (found >= Heading::id && is_one_of(word, words)) found = meaning;
    }
  }
  return found;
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

std::optional<bool> north_first_by_sizes(const glm::dvec2& place, bool is_utm) {
  const auto [less, more] = std::minmax(place.x, place.y);
  if (less < 1e5 || less > 9e5 || more < 1e6 || more > 1e7) return std::nullopt;
  // Many of the United States' grids have eastings of two or three million feet.
  constexpr double most_state_easting = 3.3e6;
  if (place.y > place.x && !is_utm && more < most_state_easting) return std::nullopt;
  return place.x > place.y;
}

}  // namespace talus
