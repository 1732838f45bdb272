#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>

namespace talus {

/// Null, or a typed value. Text is UTF-8; dates are text in ISO 8601.
using AttributeValue = std::variant<std::monostate, bool, int64_t, double, std::string>;

/// One property of a vector feature.
struct Attribute {
  std::string name;
  AttributeValue value;

  bool operator==(const Attribute&) const = default;
};

/// A number, or text that is one, such as the tag "3.5".
[[nodiscard]] std::optional<double> attribute_number(const AttributeValue& value);
/// As a person would write it. Empty for null.
[[nodiscard]] std::string attribute_text(const AttributeValue& value);

}  // namespace talus
