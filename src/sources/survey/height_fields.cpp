#include "sources/survey/height_fields.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/fail.h"
#include "core/text.h"
#include "inputs/text/word_lists.h"
#include "sources/raster/declared_heights.h"
#include "sources/survey/survey_names.h"

namespace talus {
namespace {

/// Some are cut to the ten letters of a shapefile's names.
constexpr std::string_view sure_height_words =
    "elevation elevations elevatio elev ele el z zvalue zval zcoord altitude altitud alt alti "
    "contour contourele contourelevation elevm elevft spotheight spotlevel cota cote quota "
    "elevacion "
    "rl masl ahd navd nap";
constexpr std::string_view own_height_words =
    "height heights hgt hoehe höhe hohe hoogte høyde hoyde hojd höjd korkeus altura wysokosc";
constexpr std::string_view depth_words = "depth tiefe profondeur valdco";
/// These are heights only where the layer's name says so.
constexpr std::string_view loose_height_words = "level value val h";
/// These make a field of something else, as in "contour_id".
constexpr std::string_view no_height_words =
    "id fid no nr type typ kind code class cat category index idx interval int step major minor "
    "err error std sd sigma rmse acc accuracy unit units uom datum ref source src method mode flag "
    "date order min max diff text font antenna rod instrument target len length";

bool fields_agree(const HeightAttribute& a, const HeightAttribute& b) {
  // One may be the other in whole feet or metres.
  constexpr double rounding = 0.51;
  const double unit_a = a.unit().value_or(1);
  const double unit_b = b.unit().value_or(1);
  for (size_t i = 0; i < a.values.size(); ++i) {
    const double apart = std::abs(a.values[i] * unit_a - b.values[i] * unit_b);
    if (a.values[i] != b.values[i] && apart > rounding) return false;
  }
  return true;
}

}  // namespace

std::optional<double> HeightAttribute::unit() const {
  const std::vector<std::string> words = words_in_name(name);
  const bool is_us = name_has_word(name, "us survey");
  for (const std::string& word : words) {
    if (is_one_of(word, "ft feet foot elevft")) return metres_per(is_us ? "us ft" : "ft");
    if (is_one_of(word, "usft ftus m metre metres meter meters dm cm mm fathoms"))
      return metres_per(word);
  }
  return std::nullopt;
}

bool HeightAttribute::is_depth() const { return name_has_word(name, depth_words); }

bool names_ground_heights(std::string_view field) {
  return (name_has_word(field, sure_height_words) || name_has_word(field, "hoehe höhe")) &&
         !name_has_word(field, no_height_words);
}

bool may_hold_heights(std::string_view field, std::string_view layer, bool is_area) {
  if (name_has_word(field, no_height_words)) return false;
  if (name_has_word(field, sure_height_words)) return true;
  if (names_standing_things(layer) || names_standing_things(field)) return false;
  const bool is_of_heights =
      names_ground_lines(layer) || name_has_word(layer, "spot spotheight levels heights");
  if (name_has_word(field, own_height_words) || name_has_word(field, depth_words))
    return is_of_heights || !is_area;
  return is_of_heights && name_has_word(field, loose_height_words);
}

const HeightAttribute* field_of_heights(std::span<const HeightAttribute> candidates,
                                        const std::string& place) {
  // Drawings that became maps have fields that are empty or zero throughout.
  const auto rank = [](const HeightAttribute& field) {
    const auto any = [&](auto test) { return std::ranges::any_of(field.values, test); };
    if (!any([](double value) { return !std::isnan(value); })) return 0;
    if (!any([](double value) { return std::abs(value) > 0; })) return 1;
    const bool is_loose = !name_has_word(field.name, sure_height_words) &&
                          name_has_word(field.name, loose_height_words);
    return is_loose ? 2 : 3;
  };
  int best = 1;
  for (const HeightAttribute& field : candidates) best = std::max(best, rank(field));
  std::vector<const HeightAttribute*> rivals;
  for (const HeightAttribute& field : candidates) {
    if (rank(field) == best) rivals.push_back(&field);
  }
  if (rivals.empty()) return nullptr;
  for (const HeightAttribute* other : rivals) {
    if (fields_agree(*rivals.front(), *other)) continue;
    fail(
        "{}: the fields {} and {} could each be the heights, and differ. Choose with "
        "--height-field.",
        place, json_quoted(rivals.front()->name), json_quoted(other->name));
  }
  // The fullest, and then the least rounded.
  return *std::ranges::max_element(rivals, {}, [](const HeightAttribute* field) {
    const auto count = [&](auto test) { return std::ranges::count_if(field->values, test); };
    return std::tuple(count([](double value) { return !std::isnan(value); }),
                      count([](double value) { return value > std::floor(value); }),
                      field->unit().has_value());
  });
}

}  // namespace talus
