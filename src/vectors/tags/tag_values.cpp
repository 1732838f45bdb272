#include "vectors/tags/tag_values.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/text.h"
#include "inputs/text/word_lists.h"
#include "vectors/attribute_filter.h"

namespace talus {
namespace {

struct LengthUnit {
  std::string_view spellings;
  double metres;
};

constexpr double metres_per_foot = 0.3048;
constexpr auto length_units = std::to_array<LengthUnit>({
    {"m mt mts mtr meter meters metre metres metro metros metri mètre mètres м 米", 1},
    {"cm см", 0.01},
    {"mm", 0.001},
    {"km", 1000},
    {"ft foot feet ' ′ ’ ´", metres_per_foot},
    {"in inch inches \" '' ″ ”", 0.0254},
    {"yd yds yard yards", 0.9144},
    {"mi mile miles", 1609.344},
    {"nmi", 1852},
});
constexpr std::string_view words_for_roughly = "~ ≈ < > <= >= c ca circa approx about est";
constexpr std::string_view words_between_values = "- – ; to";

struct HidingTag {
  std::string_view key;
  /// Empty for any value but no.
  std::string_view values;
};

constexpr auto hiding_tags = std::to_array<HidingTag>({
    {"tunnel", ""},
    {"covered", ""},
    {"indoor", ""},
    {"location", "underground underwater indoor"},
    {"parking", "underground"},
});

/// Takes the text up to the next digit, and gives it without spaces or full stops round it.
std::string_view take_words(std::string_view& text) {
  size_t end = std::min(text.find_first_of("0123456789"), text.size());
  // The point of ".5" belongs to the number, and that of "ca.5" does not.
  if (end > 0 && end < text.size() && text[end - 1] == '.' && (end == 1 || text[end - 2] == ' '))
    --end;
  std::string_view words = without_outer_space(text.substr(0, end));
  text.remove_prefix(end);
  if (words.ends_with('.')) words.remove_suffix(1);
  return words;
}

/// Takes one of `words_between_values` off the end of `words`.
bool take_separator(std::string_view& words) {
  for (size_t size = 1; size <= std::min<size_t>(words.size(), 3); ++size) {
    if (!is_one_of(words.substr(words.size() - size), words_between_values)) continue;
    words = without_outer_space(words.substr(0, words.size() - size));
    return true;
  }
  return false;
}

}  // namespace

std::string tag_text(const Feature& feature, std::string_view key) {
  const AttributeValue* value = feature.find(key);
  return value == nullptr ? "" : lower_case(without_outer_space(attribute_text(*value)));
}

bool has_tag(const Feature& feature, std::string_view key) {
  const AttributeValue* value = feature.find(key);
  return value != nullptr && is_truthy(*value);
}

std::optional<double> parse_length(std::string_view text) {
  std::string plain = lower_case(text);
  std::ranges::replace(plain, ',', '.');
  // The dash of 5'-6" makes no range.
  if (const size_t dash = plain.find("'-"); dash != std::string::npos && plain.ends_with('"'))
    plain.erase(dash + 1, 1);
  text = plain;
  const std::string_view before = take_words(text);
  if (text.empty() || !(before.empty() || is_one_of(before, words_for_roughly))) return {};

  double metres = 0;
  // Numbers that wait for a unit, as the first of "3-4 ft" does.
  double bare = 0;
  double bare_unit = 1;
  int values = 1;
  while (!text.empty()) {
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return {};
    text.remove_prefix(end - text.data());
    bare += number;
    std::string_view words = take_words(text);
    const bool is_listed = !text.empty() && take_separator(words);
    values += is_listed ? 1 : 0;
    if (words.empty() && (is_listed || text.empty())) continue;
    const auto* unit = std::ranges::find_if(
        length_units, [&](const LengthUnit& known) { return is_one_of(words, known.spellings); });
    if (words.empty() || unit == length_units.end()) return {};
    metres += std::exchange(bare, 0) * unit->metres;
    // Inches follow feet, as in 11'6, and centimetres follow metres, as in 3m50.
    bare_unit = is_listed ? unit->metres : unit->metres == metres_per_foot ? 0.0254 : 0.01;
  }
  return (metres + bare * bare_unit) / values;
}

std::optional<double> length_tag(const Feature& feature,
                                 std::initializer_list<std::string_view> keys, double most) {
  for (const std::string_view key : keys) {
    const AttributeValue* value = feature.find(key);
    if (value == nullptr) continue;
    const double length = parse_length(attribute_text(*value)).value_or(0);
    if (length > 0 && length <= most) return length;
  }
  return std::nullopt;
}

bool is_underground(const Feature& feature) {
  // A layer under zero alone only says that something else passes over it.
  const bool is_sunk = tag_text(feature, "layer").starts_with('-') &&
                       (has_tag(feature, "indoor") || tag_text(feature, "building:levels") == "0");
  return is_sunk || tag_text(feature, "location") == "underground" ||
         tag_text(feature, "parking") == "underground";
}

bool is_out_of_sight(const Feature& feature, std::span<const std::string> ignored) {
  if (feature.find("building:levels") != nullptr && is_underground(feature)) return true;
  return std::ranges::any_of(hiding_tags, [&](const HidingTag& tag) {
    const auto names_it = [&](const std::string& key) { return lower_case(key) == tag.key; };
    return has_tag(feature, tag.key) && std::ranges::none_of(ignored, names_it) &&
           (tag.values.empty() || is_one_of(tag_text(feature, tag.key), tag.values));
  });
}

}  // namespace talus
