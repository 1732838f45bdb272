#pragma once

#include <nlohmann/json.hpp>

namespace talus {

/// Null, which has no items, unless `object` is one and has the key.
[[nodiscard]] inline const nlohmann::ordered_json& json_part(const nlohmann::ordered_json& object,
                                                             const char* key) {
  static const nlohmann::ordered_json nothing;
  const auto found = object.find(key);
  return found == object.end() ? nothing : *found;
}

}  // namespace talus
