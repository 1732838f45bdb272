#include "core/feature.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/text.h"

namespace talus {

const AttributeValue* Feature::find(std::string_view name) const {
  const AttributeValue* other_case = nullptr;
  for (const Attribute& attribute : attributes) {
    if (attribute.name.size() != name.size()) continue;
    if (attribute.name == name) return &attribute.value;
    if (lower_case(attribute.name) == lower_case(name)) other_case = &attribute.value;
  }
  return other_case;
}

Box2 Feature::bounds() const {
  Box2 box;
  const auto add = [&](const std::vector<glm::dvec2>& path) {
    for (const glm::dvec2& point : path) box.add(point);
  };
  add(points);
  std::ranges::for_each(lines, add);
  for (const Polygon& polygon : polygons) std::ranges::for_each(polygon.rings, add);
  return box;
}

double signed_area(const Ring& ring) {
  // Relative to the first vertex, so that large coordinates do not cancel.
  double twice = 0;
  for (size_t i = 2; i < ring.size(); ++i) {
    const glm::dvec2 a = ring[i - 1] - ring[0];
    const glm::dvec2 b = ring[i] - ring[0];
    twice += a.x * b.y - a.y * b.x;
  }
  return twice / 2;
}

std::optional<double> attribute_number(const AttributeValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  if (const auto* whole = std::get_if<int64_t>(&value)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&value)) return *real;
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return std::nullopt;
  double number = 0;
  const char* end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, number);
  if (error != std::errc() || stop != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::string attribute_text(const AttributeValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&value)) return std::to_string(*whole);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return {};
}

std::string attribute_json(const AttributeValue& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return json_quoted(*text);
  if (std::holds_alternative<std::monostate>(value)) return "null";
  std::string json = attribute_text(value);
  if (const auto* real = std::get_if<double>(&value)) {
    if (!std::isfinite(*real)) return "null";
    if (json.find_first_of(".e") == std::string::npos) json += ".0";
  }
  return json;
}

}  // namespace talus
