#pragma once

#include "core/feature.h"
#include "talus/formats/draped_feature.h"

namespace talus {

[[nodiscard]] inline AttributeValue value_of(const DrapedAttribute& attribute) {
  return std::visit([](const auto& value) { return AttributeValue(value); }, attribute.value);
}

/// A JSON object of the attributes that `wanted` accepts.
template <class Wanted>
[[nodiscard]] std::string attributes_json(const DrapedFeature& feature, const Wanted& wanted) {
  std::string text;
  for (const DrapedAttribute& attribute : feature.attributes) {
    if (!wanted(attribute)) continue;
    text += (text.empty() ? "" : ",") + attribute_json(attribute.name) + ":" +
            attribute_json(value_of(attribute));
  }
  return "{" + text + "}";
}

}  // namespace talus
