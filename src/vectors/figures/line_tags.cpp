#include "vectors/figures/line_tags.h"

#include <array>

#include "core/text.h"
#include "vectors/attribute_filter.h"

namespace talus {
namespace {

struct UsualWidth {
  std::string_view key;
  /// Empty for any other value.
  std::string_view value;
  double metres;
};

/// The built-in OpenStreetMap rules paint the same widths, so that ribbons cover their paint.
constexpr auto usual_widths = std::to_array<UsualWidth>({
    {"highway", "motorway", 13},
    {"highway", "trunk", 11},
    {"highway", "primary", 9},
    {"highway", "secondary", 7.5},
    {"highway", "tertiary", 6.5},
    {"highway", "service", 3.5},
    {"highway", "track", 3.5},
    {"highway", "cycleway", 2.5},
    {"highway", "footway", 1.5},
    {"highway", "steps", 1.5},
    {"highway", "bridleway", 1.5},
    {"highway", "path", 1.5},
    {"highway", "", 5},
    {"railway", "rail", 5},
    {"railway", "light_rail", 5},
    {"railway", "narrow_gauge", 5},
    {"railway", "", 3},
    {"waterway", "river", 12},
    {"waterway", "canal", 8},
    {"waterway", "stream", 3},
    {"waterway", "", 1.5},
});
constexpr double other_width = 4;
constexpr double widest_line = 10000;

std::string lower_tag(const Feature& feature, std::string_view name) {
  const AttributeValue* value = feature.find(name);
  return value == nullptr ? "" : lower_case(attribute_text(*value));
}

bool is_set(const Feature& feature, std::string_view name) {
  const AttributeValue* value = feature.find(name);
  return value != nullptr && is_truthy(*value);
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

std::optional<double> width_from_attribute(const Feature& feature, const std::string& name,
                                           const std::map<std::string, double>& widths) {
  // A greater width in the data is taken to be a mistake.
  constexpr double widest = 1000;
  const AttributeValue* value = name.empty() ? nullptr : feature.find(name);
  if (value == nullptr) return std::nullopt;
  if (!widths.empty()) {
    const auto found = widths.find(attribute_text(*value));
    return found == widths.end() ? std::nullopt : std::optional(found->second);
  }
  const double width = attribute_number(*value).value_or(0);
  return width > 0 && width <= widest ? std::optional(width) : std::nullopt;
}

}  // namespace talus
