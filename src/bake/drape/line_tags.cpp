#include "bake/drape/line_tags.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace talus {
namespace {

struct UsualWidth {
  std::string_view key;
  /// Empty for any other value.
  std::string_view value;
  double metres;
};

constexpr auto usual_widths = std::to_array<UsualWidth>({
    {"highway", "motorway", 11},
    {"highway", "trunk", 9},
    {"highway", "primary", 8},
    {"highway", "secondary", 7},
    {"highway", "tertiary", 6},
    {"highway", "service", 3.5},
    {"highway", "track", 3},
    {"highway", "cycleway", 2},
    {"highway", "footway", 1.5},
    {"highway", "steps", 1.5},
    {"highway", "bridleway", 1.5},
    {"highway", "path", 1},
    {"highway", "", 5},
    {"railway", "", 3},
    {"waterway", "river", 12},
    {"waterway", "canal", 8},
    {"waterway", "", 2},
});
constexpr double other_width = 4;
constexpr double widest_line = 10000;

std::string lower_tag(const Feature& feature, std::string_view name) {
  const AttributeValue* value = feature.find(name);
  return value == nullptr ? "" : lower_case(attribute_text(*value));
}

bool is_set(const Feature& feature, std::string_view name) {
  // Geofabrik's shapefiles write T and F.
  constexpr auto unset = std::to_array<std::string_view>({"", "no", "n", "false", "f", "0"});
  return std::ranges::find(unset, lower_tag(feature, name)) == unset.end();
}

}  // namespace

SpanKind span_kind(const Feature& feature) {
  if (is_set(feature, "bridge")) return SpanKind::bridge;
  return is_set(feature, "tunnel") ? SpanKind::tunnel : SpanKind::none;
}

double line_width(const Feature& feature) {
  std::string text = lower_tag(feature, "width");
  if (text.ends_with('m')) text.erase(text.find_last_not_of(" m") + 1);
  const std::optional<double> given = attribute_number(text);
  if (given && *given > 0 && *given <= widest_line) return *given;
  for (const auto& [key, value, metres] : usual_widths) {
    const std::string own = lower_tag(feature, key);
    if (!own.empty() && (value.empty() || own == value)) return metres;
  }
  return other_width;
}

}  // namespace talus
